#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The emulated PMU satisfies mainline's driver
# runs: rig-only
# fresh: yes
# also: 6.1 latest zen2
# matrix: legacy zen5 hygon
#
# zenpmu plays no part here. Every other test in the rig relies on the model,
# so the model answers to a driver that is known to work on real processors.
. "$(dirname "$0")/lib/driver.sh"

# Eight events that take turns, and their rates per 1000 instructions.
declare -A RATES=([c0]=1000 [76]=800 [c1]=1200 [c2]=200 [c3]=4 [c4]=120
	[c8]=18 [d1]=150)

test_sampling() {
	local before

	before=$(model tally overflows)
	perf_record -e cpu/instructions/u -c 100003 spin -r 10 7M 3M
	check_eq "perf record has a sample for each overflow" \
		$(($(model tally overflows) - before)) "$(recorded SAMPLE)"
	perf_report
	check_within "the samples fall where the work is" 70 \
		"$(report_share hot_a)" 1
}

test_multiplexing() {
	local code events=() wrong=""

	for code in "${!RATES[@]}"; do
		events+=(-e "r$code:u")
	done
	perf_stat "${events[@]}" spin 500M
	check_range "eight events take turns" 40 85 "$(stat_running rc0:u)"
	for code in "${!RATES[@]}"; do
		is_within $((RATES[$code] * 500000)) "$(stat_count "r$code:u")" 2% ||
			wrong+=" $code"
	done
	check_empty "each is scaled to its known rate" "$wrong"
}

# Front end, back end, the other thread, and all ops dispatched.
test_top_down() {
	local width=6 slots=0 row

	[[ $(</proc/cpuinfo) != *$'cpu family\t: 26'* ]] || width=8
	perf_stat -e '{r76,r1000001a0,r100001ea0,r1000060a0,r7aa}:u' spin 10M
	for row in 2 3 4 5; do
		((slots += $(stat_count $row)))
	done
	check_within "the top-down events fill all slots" \
		$((width * $(stat_count 1))) "$slots" 0.01%
}

test_registers() {
	local scenarios=(storage gates wraps pairs failures thresholds
		hypervisors inaccuracies readings)

	((!v2)) || scenarios+=(global)
	# Last, since it leaves the registers dirty.
	scenarios+=(interrupts)
	modprobe msr allow_writes=on
	set_file "$RDPMC_SETTING" 2
	run_checks model_registers "${scenarios[@]}"
}

v2=0
! has_perfmon_v2 || v2=1
plan $((63 + 7 * v2))
allow_dmesg "NMI received for unknown reason"
allow_dmesg "traps: model_registers"

run_checks model_driver exact accesses delivery
test_sampling
test_multiplexing
((!v2)) || test_top_down
test_registers
finish
