#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With adopt=samples, each kind of recording comes through a stall whole
# runs: rig-only
# matrix: 6.1 latest
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/adopt.sh"

# The debug kernel would do nothing but sample at the full rate.
slowdown=$((1 + KERNEL_PERCENT))
job_instructions=$((20000000 * slowdown))
# A small ring, so that a short stall is many ringfuls.
SMALL=(-m 8 -F $((20000 / slowdown)))

# check_kind NAME RATE PMU RECORD_OPTION...: five checks.
check_kind() {
	record_plain "${SMALL[@]}" "${@:4}"
	check_stall_is_whole "$1" "$2" "$3"
	check_stall_is_lost "$1" "$2" "${SMALL[@]}" "${@:4}"
}

# weight_of EVENT: in thousands, of hot_a to hot_c.
weight_of() {
	perf script -i "$DATA" -F event,period,ip,sym 2>/dev/null |
		awk -v event="$1" '$2 ~ event && /hot_/ { sum += $1 }
			END { printf "%.0f\n", sum / 1000 }'
}

# record_attached: perf record -p, stopped for all of a process's work.
record_attached() {
	local job perf

	ledger_mark
	background spin -s -S -c 0 40M 100M 60M
	job=$!
	wait_until 5 is_stopped "$job"
	background perf record -q -o "$DATA" -B -N --no-bpf-event -g \
		-m 8 -F 20000 -p "$job"
	perf=$!
	stall "$perf"
	kill -s CONT "$job"
	wait_until 5 is_stopped "$job"
	stop "$perf" INT
	perf_report symbol 2>/dev/null
}

plan 22
skip_kernel_symbols
adopt samples
# In the rig an instruction takes a nanosecond, and 0.8 cycles.
check_kind "-a" 80 cpu -a
check_kind "cpu-clock" 100 cpu-clock -e cpu-clock
check_kind "perf's Zen name" 100 cpu -e ex_ret_instr

# Fixed periods: while cpu tunes a frequency, its weights are some percent off.
job_instructions=40000000
record_plain -m 8 -c 400009 -P -e cycles -e task-clock
check_eq "two PMUs in one ring lose nothing" "cpu task-clock 0" \
	"$(new_events pmu | sort -u | xargs) $(recorded_losses)"
check_within "the one has all of its weight" 320000 "$(weight_of cycles)" \
	$((2 + 3 * KERNEL_COST))%
check_within "and so has the other" 400000 "$(weight_of task-clock)" \
	$((2 + 3 * KERNEL_COST))%
check "zenpmu verify finds both in the ledger" zenpmu verify "$DATA"

scoped record_attached
check_eq "-p: nothing is lost or merged" "0 0" \
	"$(recorded_losses) $(ledger_delta merged)"
check_within "-p: hot_b has its share" 50 "$(report_share hot_b)" \
	$((4 + KERNEL_PERCENT))
switch_adopt none
scoped record_attached
check_ge "-p: without adoption, the profile is the stall's start" 70 \
	"$(report_share hot_a)"
finish
