#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Forks are recorded only while the group is enabled
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 2
run_checks sample_groups forks
finish
