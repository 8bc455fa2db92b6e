#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Processes keep their names when perf record blocks in mid-round
# runs: rig-only
# boot: --smp 3
# also: 6.1 latest
# variants: borrow
#
# perf writes to a pipe whose reader is stopped, as it might to a slow disk. It
# blocks on the samples of CPU 1: in that round it has been to CPU 0's ring, and
# has yet to see CPU 2's.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

# record_blocked PMU: run the jobs while perf is blocked.
record_blocked() {
	local sink

	live_settles 5
	ledger_mark
	background cat "$TMP/pipe" >"$TMP/piped"
	sink=$!
	perf_record -o - -e "$1/instructions/u" -a -g -m 32 -c 100000 --period -- \
		sh -c "kill -s STOP $sink; spin -c 1 200M
			stalled_jobs $jobs $job_instructions; kill -s CONT $sink" \
		>"$TMP/pipe" || bail "perf record failed on $1"
	wait "$sink"
	# perf script shows no addresses of a dynamic PMU in the pipe format.
	perf inject -i - -o "$DATA" <"$TMP/piped" || bail "perf inject failed"
}

plan 9
skip_kernel_symbols
mkfifo "$TMP/pipe"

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
