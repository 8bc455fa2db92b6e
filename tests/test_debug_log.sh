#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: debug_enable=1 logs each event's life, in steps that pair up
# runs: host-safe
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

# life ID: the event's steps in order, each with its counter if it names one.
life() {
	driver_lines | awk -v id="id=$1" '$3 == id {
		split($0, around, "counter=")
		printf "%s%s ", $2, substr(around[2], 1, 1)
	}'
}

# The same counter is allocated and released, around a start and a stop.
pairs_up() {
	local steps

	steps=$(life "$1")
	echo "$steps"
	grep -Eqx 'open (allocate([0-9]) start stop release\2 )+close ' \
		<<<"$steps"
}

plan 5
own_counters
try_event zenpmu cpu >/dev/null
check_empty "the driver is silent by default" "$(driver_lines)"

set_param debug_enable 1
check "perf stat runs" \
	perf_stat -C 0 -e '{zenpmu/cycles/,zenpmu/instructions/}' true
live_settles
mapfile -t ids <<<"$(driver_lines | grep -Po '^zenpmu: open id=\K\d+')"
check_eq "each event logs its open" 2 "${#ids[@]}"
check "the leader's steps pair up" pairs_up "${ids[0]}"
check "the sibling's steps pair up" pairs_up "${ids[-1]}"
finish
