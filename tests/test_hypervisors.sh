#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A counter that KVM's host keeps, or Xen's control bit, gives no zero
# runs: rig-only
# also: latest zen2
. "$(dirname "$0")/lib/driver.sh"

count_six() {
	perf_stat -e "$(printf "$1/event=0xc%d/," 0 1 2 3 4)$1/event=0x76/" spin 100M
}

plan 9
at_exit model set host_keeps=0 svm_bits=stored
run_checks hypervisors

model set host_keeps=1
count_six cpu
check_eq "the model is KVM's: on cpu, one of six counts next to nothing" 1 \
	"$(grep -Ec '^[0-9]{1,4};' "$STAT")"
finish
