#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A zenpmu event with a branch stack borrows one of cpu's counters
# runs: rig-only
# boot: --ibs
# matrix: latest 6.1
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"
. "$(dirname "$0")/lib/known.sh"

plan 15
skip_kernel_symbols
run_checks sample_branches by_name refused
check "dmesg says why" dmesg_has 'branch stack is refused: .* holds the counters'
await_quiet
run_checks stall_whole 8 branches

record_known stall record -m "$PAGES" -j any,u -e zenpmu/cycles/u
check_known_is_whole
check_within "perf report has the true branches" 70 "$(share_of_branches)" 3
finish
