#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: In primary mode, cycles:p goes to IBS and branch stacks are refused
# runs: rig-only
# boot: --ibs --append initcall_blacklist=init_hw_perf_events
# module: primary=1
# only: all
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"
. "$(dirname "$0")/lib/known.sh"

plan 5
skip_kernel_symbols
mark_events
record_known stall record -m "$PAGES" -e cycles:p
check_eq "IBS runs it" ibs_op "$(used_events pmu | sort -u)"
check_known_is_whole
check_within "with the true profile" 70 "$(share_of_samples)" 3
check_fails "perf says that -b is not supported" "support" \
	perf record -b -o "$DATA" true
check "and dmesg why" dmesg_has 'branch stack is refused: .* primary'
finish
