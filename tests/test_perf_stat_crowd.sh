#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf stat copes with rivals, surplus events and groups too large
# runs: host-safe
# also: 6.1 latest legacy
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"

# Some hundred rotations. A real core is that much faster.
in_rig && WORK=400000000 || WORK=10000000000
# Seven events that cannot share a counter.
OTHERS=$(printf ',zenpmu/event=%s/u' 0x76 0xc2 0xc3 0xc1 0xc4 0xc8)
SEVEN=zenpmu/instructions/u$OTHERS

# Each perf is the workload of the one before, so all four are open at once.
four_at_once() {
	local command=(spin "$WORK") i

	for i in 1 2 3 4; do
		command=(perf stat -x ';' -o "$TMP/rival$i"
			-e zenpmu/instructions/u "${command[@]}")
	done
	"${command[@]}"
	# The outer ones also count the perfs inside them.
	for i in 1 2 3 4; do
		check_range "perf stat $i of 4 counts the work" \
			$((WORK * 98 / 100)) $((WORK * 2)) \
			"$(STAT=$TMP/rival$i stat_count 1)"
	done
}

# check_multiplexed NAME: the last perf stat's first event.
check_multiplexed() {
	check_range "$1 take turns" 20 95 "$(stat_running 1)"
	check_within "$1 scale to the truth" "$WORK" "$(stat_count 1)" \
		$((2 + KERNEL_PERCENT))%
}

large_group_is_refused() {
	local log

	log=$(perf_stat -vv -e "{$SEVEN}" true 2>&1)
	[[ $log == *"sys_perf_event_open failed, error -22"* ]]
}

plan 9
four_at_once

perf_stat -e "$SEVEN" spin "$WORK"
check_multiplexed "seven events"

check "a group of seven is refused with EINVAL" large_group_is_refused

perf_stat -e "{$SEVEN}:W" spin "$WORK"
check_multiplexed "the members of a weak group of seven"
finish
