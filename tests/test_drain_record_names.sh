#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Processes that come and go during a stall keep their names
# runs: rig-only
# variants: borrow
# boot: --parallel --smp 4
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

OPTIONS=(-a -g -m 16 -c 500000 --period -- -p)
jobs=40

plan 8
skip_kernel_symbols
record_stalled zenpmu "${OPTIONS[@]}"
read_script
check_file_is_whole
check_true_shares "perf script"
read_report
check_ge "perf report names 97% of the weight" 97 "${figure[named]}"
check_ge "the drain was at work" 1000 "$(ledger_delta replayed)"

record_stalled cpu "${OPTIONS[@]}"
check_cpu_fails
finish
