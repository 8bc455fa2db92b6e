#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A user's stall slows the host's system calls only for a while
# runs: rig-only
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

# An allowance outlasts the test, so each run needs users of its own.
STALLER=$((100000 + 2 * $$))
jobs=2

perf() {
	setpriv --reuid "$STALLER" --regid "$STALLER" --clear-groups perf "$@"
}

# Without the probe, it takes a tick to notice that the workload has gone.
resume_after_exit() {
	local perf workload

	read -r perf workload <"$1" || return
	wait_until 5 is_zombie "$workload"
	wait_until 5 prints 0 ledger queued
	kill -s CONT "$perf"
}

plan 9
skip_kernel_symbols
set_sysctl kernel.perf_event_paranoid 2
run_checks isolate_probe "$STALLER"

install -d -o "$STALLER" "$TMP/own"
DATA=$TMP/own/perf.data
record_resumed_late zenpmu -m 8 -c 65536 --period
read_script
check_ge "that user's perf record stalls until its workload has gone" 1 \
	"$(ledger_delta replayed)"
check_file_is_whole
finish
