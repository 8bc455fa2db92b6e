#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A task migrates, sleeps and exits while its reader catches up
# runs: rig-only
# boot: --parallel --smp 4
# matrix: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks stall_races
finish
