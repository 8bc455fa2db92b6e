#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -g and --call-graph dwarf find the callers
# runs: host-safe
# also: 6.1 latest
# variants: borrow throttle
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

# One line for each sample, with its functions from the innermost outwards.
list_chains() {
	list_samples ip,sym --no-inline
	awk 'NF { printf "%s ", $2; next } { print "" }' \
		"$SAMPLES" >"$TMP/chains"
	mv "$TMP/chains" "$SAMPLES"
}

check_chains() {
	check "$1: perf record runs" perf_record --call-graph "$1" \
		-e "$SAMPLED/instructions/u" -c 4000000 \
		taskset -c 0 spin 84M 36M
	list_chains
	check_within "$1: hot_a has its callers" 21 \
		"$(samples_with '^hot_a run_round main ')" 1
	check_within "$1: hot_b has its callers" 9 \
		"$(samples_with '^hot_b run_round main ')" 1
}

plan 7
skip_kernel_symbols
check_chains fp
check_chains dwarf
check_eq "no stack is omitted" 0 "$(ledger_delta stack_omitted)"
finish
