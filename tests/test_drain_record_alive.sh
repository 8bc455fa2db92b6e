#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Processes that outlive a stall keep every sample, while others exit
# runs: rig-only
# also: 6.1/borrow latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/endings.sh"

PERIOD=100000
OPTIONS=(-a -g -m 8 -c "$PERIOD" --period)
ALIVE='^ *job[0369] '

plan 8
skip_kernel_symbols
record_ending zenpmu resumed "${OPTIONS[@]}"
read_script
check_file_is_whole
check_within "those that live have a sample for each period" \
	$((4 * job_instructions / PERIOD)) \
	"$(grep -c "$ALIVE.* hot_" "$TMP/script")" 1%
check_eq "none of them stands for two" 0 \
	"$(grep "$ALIVE.* hot_" "$TMP/script" | grep -vc " $PERIOD ")"
check_true_shares "perf script"

record_ending cpu resumed "${OPTIONS[@]}"
check_cpu_fails
finish
