#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_neighbours.sh
# runs: rig-only
. "$(dirname "$0")/../lib/driver.sh"

# Each of the six counters of each CPU is left programmed, and idle.
test_kexec() {
	local events=zenpmu/cycles/

	events+=$(printf ',zenpmu/event=0xc%d/' 0 1 2 3 4)
	modprobe msr || bail "cannot load msr"
	background perf stat -a -e "$events" -o /dev/null
	wait_until 20 at_least 1 live reserved && nap 1
	check_match "events program the registers" control "$(dirty_registers 0)"
	busybox reboot -nf &
	wait_until 20 prints Y cat /sys/module/neighbour/parameters/rebooting ||
		bail "the reboot did not begin"
	check_empty "the next kernel would find none enabled" "$(dirty_registers 0)"
}

plan 15
insmod neighbour.ko || bail "cannot load neighbour.ko"
run_checks sample_neighbours

# In a guest with one CPU, a recording that starves it never ends.
skip_kernel_symbols
put /sys/module/neighbour/parameters/slow 150
check "perf record -c 1000 ends, with 15 us more for each NMI" \
	perf_record -c 1000 -e zenpmu/cycles/ spin 20M
put /sys/module/neighbour/parameters/slow 0
test_kexec
finish
