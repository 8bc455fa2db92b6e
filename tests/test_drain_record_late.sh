#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record gets all the weight when it wakes after its workload
# runs: rig-only
# matrix: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

check_resumed_late() {
	diag "perf record $*"
	record_resumed_late zenpmu "$@"
	read_script
	check_file_is_whole
	check_true_shares "perf script"

	record_resumed_late cpu "$@"
	check_cpu_fails
}

plan 12
skip_kernel_symbols
# After the hang-up, the backlog is merged into what is left of the ring's last
# quarter. Of 8 pages that is some 50 samples, each worth most of a point.
check_resumed_late -g -m 16
check_resumed_late -g -m 8 -a
finish
