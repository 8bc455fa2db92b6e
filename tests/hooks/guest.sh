#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_adopt_neighbours.sh
# runs: rig-only
# fresh: yes
. "$(dirname "$0")/../lib/driver.sh"
. "$(dirname "$0")/../lib/adopt.sh"

# clock_samples: how many of perf's samplers of cpu-clock were adopted.
clock_samples() {
	ledger_mark
	perf_record -e cpu-clock spin 5M && ledger_delta adopted
}

is_unloading() {
	[[ $(</sys/module/zenpmu/initstate) == going ]]
}

others_came_first() {
	if ! insmod overlay.ko || ! insmod impostor.ko; then
		bail "cannot load the test's modules"
	fi
	load_module adopt=samples || bail "cannot load zenpmu"
	check_eq "a swapped pointer and a module's PMU are left alone" \
		"refused refused on" "$(book_value hooks cpu-clock) $(
		book_value hooks ibs_op) $(book_value hooks task-clock)"
	check "dmesg says why" dmesg_has 'adopt: cpu-clock is left alone'
	check_eq "that PMU works, unadopted" 0 "$(clock_samples)"
	rmmod overlay impostor
	switch_adopt samples
	check_eq "once they have left, it is adopted" "$(nproc)" "$(clock_samples)"
}

another_came_later() {
	insmod overlay.ko || bail "cannot load overlay.ko"
	switch_adopt none
	check_eq "a hook under another's stays, and adopts nothing" "overlaid 0" \
		"$(book_value hooks cpu-clock) $(clock_samples)"
	background unload_module
	check "the unload says that it waits" wait_until 10 dmesg_has 'on top of zenpmu'
	check "meanwhile that PMU works" perf_record -e cpu-clock spin 5M
	check "and zenpmu's code stays" is_unloading
	rmmod overlay
	check "it goes on when the other has left" wait $!
	check "and the PMU still works" perf_record -e cpu-clock spin 5M
}

# check_lockup SETTING OWN_WATCHDOGS: one check.
check_lockup() {
	local cpu=$((lockups++ % 2)) own

	switch_adopt "$1"
	own=$(own_watchdogs)
	dmesg_mark
	taskset -c "$cpu" insmod lockup.ko || bail "cannot load lockup.ko"
	rmmod lockup || bail "cannot remove lockup.ko"
	check_eq "adopt=$1: the watchdog, on $2 of zenpmu's counters, sees a lockup" \
		"$2 1" "$own $(dmesg_new | grep -c "hard LOCKUP on cpu $cpu")"
	# It reports a CPU again only after it has seen that one at work.
	((lockups > 1)) || taskset -c "$cpu" spin 3G
}

plan 13
skip_kernel_symbols
others_came_first
another_came_later

load_module || bail "cannot load zenpmu again"
set_sysctl kernel.hardlockup_panic 0
set_sysctl kernel.soft_watchdog 0
set_sysctl kernel.watchdog_thresh 1
allow_dmesg 'hard LOCKUP|Call Trace'
lockups=0
adopt none
check_lockup none 0
check_lockup all 2
check_lockup none 0
finish
