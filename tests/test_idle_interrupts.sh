#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Counting wakes an idle CPU no more often than on cpu
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

timer_interrupts() {
	awk '$1 == "LOC:" { print $3 }' /proc/interrupts
}

# interrupts_under PMU: those of CPU 1, in 20 seconds.
interrupts_under() {
	local before

	background perf stat -C 1 -e "$1/event=0x76/" -o /dev/null
	nap 3
	before=$(timer_interrupts)
	nap 20
	interrupts=$(($(timer_interrupts) - before))
	[[ $1 == cpu ]] || at_least 1 live reserved || bail "zenpmu does not count"
}

plan 1
stay_on_one_cpu
scoped interrupts_under cpu
theirs=$interrupts
scoped interrupts_under zenpmu
diag "$theirs on cpu, $interrupts on zenpmu"
# Runs on cpu itself give from 50 to 110. A timer of our own would add 200.
check_le "zenpmu adds none" $((theirs + 60)) "$interrupts"
finish
