#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A group is never split between the modes
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 12
own_counters
run_checks borrow_changes groups
finish
