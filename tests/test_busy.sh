#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With counters=own, a busy PMU gives EBUSY and one line with the remedy
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

check_busy() {
	dmesg_mark
	wait_until 70 open_is_logged
	check_eq "$1: every open gives EBUSY" "EBUSY EBUSY EBUSY" \
		"$(try_event zenpmu task cpu sampling)"
	check_one_line "$1: one line names the holder and the remedy" "$2"
	check "$1: nothing is held" live_settles
}

beside_watchdog() {
	set_sysctl kernel.nmi_watchdog 1
	check_busy "the watchdog" 'zenpmu adopt all'
	check_eq "the watchdog is left on" 1 "$(</proc/sys/kernel/nmi_watchdog)"
}

beside_cpu_event() {
	hold_event cpu
	check_busy "an event of cpu" 'names whoever else has them'
	check_eq "cpu is undisturbed" counts "$(try_event cpu task)"
}

plan 9
own_counters
scoped beside_watchdog
scoped beside_cpu_event
check_eq "zenpmu counts once they have gone" counts "$(try_event zenpmu cpu)"
finish
