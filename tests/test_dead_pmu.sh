#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A virtual PMU that does not work is refused, with the reason
# runs: rig-only
# fresh: yes
# also: 6.1 latest zen2
#
# Loading writes no register, so the first open finds these faults. The events
# belong to a CPU, since a task's would pin the module on Linux 6.1.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

# check_dead FAULT ANSWERS REASON: for a counting and a sampling event, twice.
check_dead() {
	load_module counters=own || bail "cannot load zenpmu"
	dmesg_mark
	model set "dead=$1"
	check_eq "$1: the opens give $2" "$2 $2" \
		"$(try_event zenpmu cpu sampling cpu sampling)"
	check_one_line "$1: one line says why" "$3"
	check "$1: nothing is held" wait_until 1 live_is_zero
	model set dead=no
	unload_module
}

plan 18
at_exit model set dead=no
check_dead zero "ENODEV ENODEV" store
check_dead frozen "ENODEV ENODEV" 'not count|never count'
check_dead fault "ENODEV ENODEV" fault
check_dead rdpmc "ENODEV ENODEV" RDPMC
check_dead silent "counts EOPNOTSUPP" interrupt

model set dead=fault
dmesg_mark
check_load_refused fault
model set dead=no

load_module
check_eq "a working PMU is accepted" "counts counts" \
	"$(try_event zenpmu cpu sampling)"
finish
