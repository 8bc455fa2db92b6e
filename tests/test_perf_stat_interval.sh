#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The intervals of perf stat -I add up to the whole count
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

# A host is many times faster than the rig.
in_rig && work=300000000 || work=5000000000

plan 2
perf_stat -I 50 -e zenpmu/instructions/u spin "$work"
total=0 busy=0
while read -r count; do
	[[ $count == [1-9]* ]] && ((total += count, ++busy))
done <<<"$(stat_count zenpmu/instructions/u)"
check_ge "the work is spread over intervals" 3 "$busy"
check_within "they add up to it" "$work" "$total" 1%
finish
