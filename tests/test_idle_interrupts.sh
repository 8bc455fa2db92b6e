#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Counting wakes an idle CPU no more often than on cpu
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

ROUNDS=6

declare -A interrupts=([cpu]=0 [zenpmu]=0)

timer_interrupts() {
	awk '$1 == "LOC:" { print $3 }' /proc/interrupts
}

# interrupts_under PMU: adds those of CPU 1, in 20 seconds.
interrupts_under() {
	local before

	background perf stat -C 1 -e "$1/event=0x76/" -o /dev/null
	nap 3
	before=$(timer_interrupts)
	nap 20
	((interrupts[$1] += $(timer_interrupts) - before))
	[[ $1 == cpu ]] || at_least 1 live reserved || bail "zenpmu does not count"
}

plan 1
stay_on_one_cpu
for ((round = 0; round < ROUNDS; round++)); do
	scoped interrupts_under cpu
	scoped interrupts_under zenpmu
done
diag "${interrupts[cpu]} on cpu, ${interrupts[zenpmu]} on zenpmu"
# A round on cpu itself gives from 30 to 130. A timer of our own would add 200.
check_le "zenpmu adds none" $((interrupts[cpu] + 60 * ROUNDS)) "${interrupts[zenpmu]}"
finish
