#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record with :S reports each member of the group
# runs: host-safe
# also: 6.1 latest 6.1/borrow latest/borrow
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

plan 4
skip_kernel_symbols
check "perf record runs" perf_record -c 1000000 \
	-e "{$SAMPLED/instructions/,$SAMPLED/branches/}:Su" \
	taskset -c 0 spin 140M 60M
list_samples period,event,ip,sym
check_within "the leader's counts follow the work" 140000000 \
	"$(weight_of 'instructions.*hot_a')" 2%
branches=$(weight_of branches)
check_ge "the sibling is reported" 1000000 "$branches"
check_within "and its counts follow the work too" $((branches * 7 / 10)) \
	"$(weight_of 'branches.*hot_a')" 3%
finish
