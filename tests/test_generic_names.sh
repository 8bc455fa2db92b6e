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

plan $((${#names[@]} + 1))
own_counters
# While this is open, anything that strays to cpu is refused.
hold_event zenpmu task
events=("${names[@]/#/--event=zenpmu/}")
check "perf stat takes every name" \
	perf_stat "${events[@]/%//u}" spin "${MILLIONS}M"
for i in "${!names[@]}"; do
	rate=$(model rate "${configs[i]}")
	check_within "${names[i]}" $((rate * MILLIONS)) \
		"$(stat_count $((i + 1)))" $((2 + KERNEL_PERCENT))%
done
finish
