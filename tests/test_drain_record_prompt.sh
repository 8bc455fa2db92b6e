#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With no stall, a ring of two DWARF samples gives each its stack
# runs: rig-only
# also: 6.1 latest 6.1/borrow latest/borrow
# variants: borrow throttle
#
# Three quarters of such a ring are passed before perf has been woken.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

# record_stacks PMU PAGES STACK_BYTES: set $samples, and $stacks to those that
# perf unwinds to main(). perf shares the workload's CPU, so without -r it would
# stall now and then, and not at the same moments in the two runs.
record_stacks() {
	record_marked "$1" -r 1 -m "$2" --call-graph "dwarf,$3" -c 1000000 --period \
		-- spin 50500k
	read -r samples stacks < <(
		perf script -i "$DATA" --no-inline --max-stack 3 -F comm,ip,sym \
			2>/dev/null | awk '
			/^spin/ { samples++ }
			$2 == "main" { stacks++ }
			END { print samples + 0, stacks + 0 }')
	diag "$1, -m $2, $3 bytes: $stacks of $samples samples have a stack"
}

# check_ring PAGES STACK_BYTES
check_ring() {
	local on_cpu

	record_stacks cpu "$@"
	on_cpu=$samples
	((stacks >= 25)) || bail "perf cannot unwind cpu's samples"
	record_stacks zenpmu "$@"
	check_eq "every sample has its stack" "$samples 0" \
		"$stacks $(ledger_delta stack_omitted)"
	check_ge "no fewer arrive than on cpu" "$on_cpu" "$samples"
}

plan 4
skip_kernel_symbols
stay_on_one_cpu
check_ring 8 12288
check_ring 16 24576
finish
