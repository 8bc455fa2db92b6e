#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record --overwrite keeps the end of a run
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

plan 5
skip_kernel_symbols
# Each phase is longer than the ring. Names are looked up afterwards, from the
# records that perf keeps in a ring of another event.
check "perf record runs" perf_record -m 1 -c 500000 \
	--overwrite -e dummy/no-overwrite/u -e "$SAMPLED/instructions/u" \
	taskset -c 0 spin 200M 100M
list_samples ip,sym
check_range "the file holds a ring of the last phase" 60 128 \
	"$(samples_with hot_b)"
check_eq "and nothing of the first" 0 "$(samples_with hot_a)"
check_within "every overflow was written" 600 "$(ledger_delta emitted)" 1%
check_eq "none went through the backlog" 0 "$(ledger_delta replayed)"
finish
