#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A virtual PMU that does not work is refused, with the reason
# runs: rig-only
# fresh: yes
# matrix: 6.1 latest zen2
# only: all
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
	check "$1: nothing is held" live_settles
	model set dead=no
	unload_module
}

# check_no_svm_bits HOW
check_no_svm_bits() {
	model set "svm_bits=$1"
	check_eq "SVM bits $1: :H counts, and :G is refused" "counts EOPNOTSUPP" \
		"$(try_event zenpmu host guest)"
	model set svm_bits=stored
}

v2=0
! has_perfmon_v2 || v2=1
plan $((26 + 5 * v2))
at_exit model set dead=no
check_dead zero "ENODEV ENODEV" store
check_dead frozen "ENODEV ENODEV" 'not count|never count'
check_dead fault "ENODEV ENODEV" fault
check_dead rdpmc "ENODEV ENODEV" RDPMC
check_dead silent "counts EOPNOTSUPP" interrupt
check_dead upper "ENODEV ENODEV" fault
if ((v2)); then
	check_dead globals "ENODEV ENODEV" fault
	model set num_core_pmc=0
	dmesg_mark
	check_load_refused "no core counters"
	model set num_core_pmc=6
fi

for fault in fault upper; do
	model set "dead=$fault"
	dmesg_mark
	check_load_refused fault
done
model set dead=no

load_module
check_eq "a working PMU is accepted" "counts counts" \
	"$(try_event zenpmu cpu sampling)"
model set dead=frozen
check_eq "and is refused once it has stopped" ENODEV "$(try_event zenpmu cpu)"
model set dead=no

# HostOnly is in use only while SVM is on.
modprobe kvm_amd || bail "cannot load kvm_amd"
check_no_svm_bits dropped
check_no_svm_bits fault
finish
