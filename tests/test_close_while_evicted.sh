#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Closing an evicted group leaves nothing behind
# runs: host-safe
# also: 6.1 latest legacy
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks sample_residency close_evicted
finish
