#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Plain perf stat and its metrics run on primary mode
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events
# module: primary=1
# also: 6.1 latest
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

plan 7
perf_stat spin 500M
check_within "instructions" 500000000 "$(count_of instructions)" 2%
check_within "cycles" 400000000 "$(count_of '(cpu-)?cycles')" 2%
check_within "branches" 100000000 "$(count_of branches)" 2%
check_within "branch-misses" 2000000 "$(count_of branch-misses)" 2%
check_ge "they are zenpmu's events" 4 "$(event_ids mode=own | wc -l)"

# The model mispredicts one branch in fifty.
perf_stat -M branch_prediction spin 100M
diag "$(<"$STAT")"
check_within "-M opens perf's own names" 20000000 "$(count_of ex_ret_brn)" 2%
check_within "and works the metric out" 2 "$(metric branch_mispred)" 0.1
finish
