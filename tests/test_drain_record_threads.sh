#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -p on 1,000 threads keeps the busy ones' samples in a stall
# runs: rig-only
# only: all
# matrix: 6.1/borrow
# timeout: 400
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/pool.sh"

PERIOD=100000
OPTIONS=(-g -m 8 -c "$PERIOD" --period)

# check_load INSTRUCTIONS: the sum of the load. Alone, the busy threads can give
# no more than a sample for each period.
check_load() {
	diag "${#load[@]} busy threads"
	record_pool stalled zenpmu "${OPTIONS[@]}" || bail "the recording failed"
	read_pool
	check_pool_is_whole
	check_within "the others cost them no samples" $(($1 / PERIOD)) \
		"${figure[busy_samples]}" 10%
	check_cpu_loses_pool "${OPTIONS[@]}"
}

plan 10
skip_kernel_symbols
# An event for each thread and CPU.
ulimit -n 4096
start_pool 1000

load=(240000000 80000000)
check_load 320000000

load=(160000000 61000000)
add_load 198 500000
check_load 320000000
finish
