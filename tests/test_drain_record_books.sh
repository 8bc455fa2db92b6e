#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Each event's books agree with perf.data and with the model's tally
# runs: rig-only
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

CPUS=(0 1)
PERIOD=100000

# in_file CPU: that CPU's samples, and their weight.
in_file() {
	awk -v cpu="$1" '
		substr($1, 2) + 0 == cpu { samples++; weight += $2 }
		END { printf "%d %.0f\n", samples, weight }' "$TMP/script"
}

# check_event CPU OVERFLOWS
check_event() {
	local id samples weight

	id=$(event_ids sampling=1 "cpu=$1" | sort -n | tail -n 1)
	read -r samples weight < <(in_file "$1")
	check_eq "CPU $1: accepted is the model's tally" \
		"$2" "$(event_field "$id" accepted)"
	check_eq "CPU $1: so are the file's samples and those merged into them" \
		"$2" $((samples + $(event_field "$id" merged)))
	check_eq "CPU $1: the file has a period for each overflow" \
		$(($2 * PERIOD)) "$weight"
	check_eq "CPU $1: with the unfinished one, that is the count" \
		"$(event_field "$id" counted)" \
		$((weight + $(event_field "$id" period_unfinished)))
}

plan 10
skip_kernel_symbols
# The driver's self-test, at the first open, makes an overflow of its own.
perf_stat -e zenpmu/instructions/ true

total=0 overflows=()
for cpu in "${CPUS[@]}"; do
	overflows[cpu]=$(model tally overflows "$cpu")
done
record_stalled zenpmu -a -m 8 -c $PERIOD --period --
perf script -i "$DATA" -F cpu,period >"$TMP/script" 2>/dev/null
for cpu in "${CPUS[@]}"; do
	overflows[cpu]=$(($(model tally overflows "$cpu") - overflows[cpu]))
	total=$((total + overflows[cpu]))
	check_event "$cpu" "${overflows[cpu]}"
done
check_eq "the ledger has the total" "$total" "$(ledger_delta accepted)"
check_ge "most of it was merged" $((total / 2)) "$(ledger_delta merged)"
finish
