#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -c takes a sample for each period
# runs: host-safe
# also: 6.1 latest
# variants: borrow throttle
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

plan 5
skip_kernel_symbols
check "perf record runs" perf_record -e "$SAMPLED/instructions/u" -c 1000000 \
	-P taskset -c 0 spin 140M 60M
list_samples period,ip,sym
check_within "hot_a has a sample a million" 140 "$(samples_with hot_a)" 1
check_within "hot_b has a sample a million" 60 "$(samples_with hot_b)" 1
check_eq "each has the period" "$(samples_with .)" \
	"$(samples_with '^ *1000000 ')"
check_eq "emitted is what the file holds" "$(samples_with .)" \
	"$(ledger_delta emitted)"
finish
