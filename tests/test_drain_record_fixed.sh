#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -a -c loses and merges nothing while it is stopped
# runs: rig-only
# variants: borrow
#
# These samples have no weight, so the backlog reaches perf a ringful a round.
# perf forgets a process one round after its exit; only perf report, since
# 6.12, does not. So names are checked with a backlog of under one ringful.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

plan 12
skip_kernel_symbols

record_stalled zenpmu -a -g -m 8 -c 1200000 --
read_script
check_file_is_whole
check_true_shares "perf script"
check_ge "samples had to wait" 200 "$(ledger_delta replayed)"

record_stalled zenpmu -a -g -m 8 -c 400000 --
read_script
check_file_has_all_samples
check_eq "four rings: each overflow is a sample" \
	"$(ledger_delta accepted)" "${figure[samples]}"
check_within "their weight is the jobs'" $((jobs * job_instructions)) \
	"${figure[weight]}" 1%
if perf_at_least 6.12; then
	read_report
	check_le "perf report has each process within 2 points, by name" \
		2 "${figure[job_error]}"
else
	skip "perf report names them" "this perf forgets exited processes"
fi

record_stalled cpu -a -g -m 8 -c 400000 --
check_cpu_fails
finish
