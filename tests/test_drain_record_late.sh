#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record gets all the weight when it wakes after its workload
# runs: rig-only
# also: 6.1 latest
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
check_resumed_late -g -m 8
check_resumed_late -g -m 8 -a
finish
