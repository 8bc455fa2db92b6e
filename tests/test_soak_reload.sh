#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A thousand cycles of load, count and unload leave nothing behind
# runs: rig-only
# only: soak
# fresh: yes
# boot: --append slub_debug=F
# timeout: 3600
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/memory.sh"

CYCLES=${ZENPMU_CYCLES:-1000}
WARM_UP=10
MODES=(own borrow)

# cycle NUMBER
cycle() {
	load_module test_knobs=1 "counters=${MODES[$1 % 2]}" &&
		brief_use && books_balance && unload_module
}

# run_cycles COUNT
run_cycles() {
	local number

	for ((number = 0; number < $1; number++)); do
		cycle "$number" || bail "cycle $number failed"
	done
}

plan 5
run_cycles "$WARM_UP"
memory_mark
run_cycles "$CYCLES"
check_eq "after $CYCLES cycles that counted and lost nothing, cpu counts" \
	counts "$(try_event cpu sampling)"
check_memory_is_flat "$CYCLES"
finish
