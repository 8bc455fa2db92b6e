#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Processes keep their names when perf record blocks in mid-round
# runs: rig-only
# boot: --smp 3
# variants: borrow
# matrix: 6.1 latest
#
# perf writes to a frozen file system, as it might to a slow disk. The samples
# of CPU 1 wake it, and it blocks in a round that has begun with CPU 0's ring
# and has yet to reach CPU 2's.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

# record_blocked PMU: run the jobs while perf is blocked.
record_blocked() {
	record_marked "$1" -a -g -m 32 -c 100000 --period -- \
		sh -c "fsfreeze -f / || exit; spin -c 1 200M
			stalled_jobs $jobs $job_instructions; fsfreeze -u /"
}

plan 9
skip_kernel_symbols
DATA=/var/blocked.data
at_exit rm -f "$DATA"

record_blocked zenpmu
read_script
check_file_is_whole
check_true_shares "perf script"

record_blocked cpu
check_cpu_fails

diag "one long job on CPU 0: only exits overtake the backlog"
jobs=1 job_instructions=500000000
record_blocked zenpmu
read_script
check_file_is_whole
finish
