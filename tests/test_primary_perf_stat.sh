#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Plain perf stat and its metrics run on primary mode
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events
# module: primary=1
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

# count_of REGEX: the first count of an event with such a name.
count_of() {
	awk -F ';' -v name="^(cpu/)?($1)[/:]?[uH]?\$" \
		'$3 ~ name { print $1; exit }' "$STAT"
}

# metric NAME
metric() {
	awk -F ';' -v name="$1" '$NF ~ name { print $(NF - 1); exit }' "$STAT"
}

# These events count the kernel too, and its exec must be a small part.
WORK=$((500000000 * KERNEL_COST))
NEAR=$((2 + KERNEL_PERCENT))%

plan 7
perf_stat spin $WORK
check_within "instructions" $WORK "$(count_of instructions)" $NEAR
check_within "cycles" $((WORK * 4 / 5)) "$(count_of '(cpu-)?cycles')" $NEAR
check_within "branches" $((WORK / 5)) "$(count_of branches)" $NEAR
check_within "branch-misses" $((WORK / 250)) "$(count_of branch-misses)" $NEAR
check_ge "they are zenpmu's events" 4 "$(event_ids mode=own | wc -l)"

# The model mispredicts one branch in fifty.
perf_stat -M branch_prediction spin $((WORK / 2))
diag "$(<"$STAT")"
check_within "-M opens perf's own names" $((WORK / 10)) \
	"$(count_of ex_ret_brn)" $NEAR
check_within "and works the metric out" 2 "$(metric branch_mispred)" 0.1
finish
