#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An ordinary user can record, but only user mode
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

# The checkout may be out of that user's reach.
record_as_nobody() {
	setpriv --reuid nobody --regid nogroup --clear-groups \
		taskset -c 0 perf record -o "$DATA" --no-buildid \
		--no-buildid-cache --no-bpf-event -c 1000000 "$@" \
		"$TMP/own/spin" 100M
}

plan 3
skip_kernel_symbols
set_sysctl kernel.perf_event_paranoid 2
install -d -o nobody "$TMP/own"
install "$(command -v spin)" "$TMP/own"
DATA=$TMP/own/perf.data

check_fails "kernel mode is refused" 'perf_event_paranoid' \
	record_as_nobody -e "$SAMPLED/instructions/k"
check "user mode is recorded" \
	record_as_nobody -e "$SAMPLED/instructions/u" -k CLOCK_MONOTONIC
list_samples ip,sym --force
check_within "the work has its samples" 100 "$(samples_with hot_a)" 1
finish
