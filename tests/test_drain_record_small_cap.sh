#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A small backlog is merged as fast as DWARF stacks fill it
# runs: rig-only
# variants: borrow
#
# An idle thread has one sample at a time, and no later one that could take its
# weight. So any moment without a free page shows as a drop.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/pool.sh"

plan 3
skip_kernel_symbols
set_param backlog_kb 1536
start_pool 100
load=(100000000 50000000)

record_pool stalled zenpmu --call-graph dwarf -c 25000 --period ||
	bail "the recording failed"
read_pool
check_pool_is_whole
finish
