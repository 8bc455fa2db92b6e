#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu/NAME/ counts on zenpmu for each of perf's generic names
# runs: rig-only
# also: 6.1 latest legacy
#
# Each perf needs its own layout in sysfs for that. With the wrong one, perf
# 6.12 silently counts on cpu.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"
. "$(dirname "$0")/lib/named.sh"

MILLIONS=200
# So few fit on every profile, and no count is an estimate.
AT_ONCE=4
declare -A SYNONYMS=([zen_cycles]=cpu-cycles [zen_branches]=branch-instructions)
GENERIC='zen_(cycles|instructions|branches|branch_misses|ref_cycles'
GENERIC+='|cache_[a-z]+|stalled_cycles_[a-z]+) '

names=() configs=()
while read -r own config; do
	generic=${own#zen_}
	for name in "${generic//_/-}" ${SYNONYMS[$own]:-}; do
		names+=("$name")
		configs+=("$config")
	done
done <<<"$(expected_events | grep -E "^$GENERIC")"

# check_names FIRST
check_names() {
	local some=("${names[@]:$1:AT_ONCE}") events i

	events=("${some[@]/#/--event=zenpmu/}")
	perf_stat "${events[@]/%//u}" spin "${MILLIONS}M" || refused+=" ${some[*]}"
	for i in "${!some[@]}"; do
		check_within "${some[i]}" \
			$(($(model rate "${configs[$1 + i]}") * MILLIONS)) \
			"$(stat_count $((i + 1)))" 1%
	done
}

plan $((${#names[@]} + 1))
own_counters
# While this is open, anything that strays to cpu is refused.
hold_event zenpmu task
refused=""
for ((first = 0; first < ${#names[@]}; first += AT_ONCE)); do
	check_names "$first"
done
check "perf stat takes every name" test -z "$refused"
finish
