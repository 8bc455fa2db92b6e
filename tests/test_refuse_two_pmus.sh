#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A group cannot span zenpmu's own counters and cpu
# runs: host-safe
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 2
own_counters
run_checks refusals two_pmus
finish
