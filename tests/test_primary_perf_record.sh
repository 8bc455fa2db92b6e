#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Plain perf record and perf top run on primary mode
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events
# module: primary=1
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/top.sh"

plan 8
skip_kernel_symbols
check "perf record runs" perf_record -F "$OFF_TICK_HZ" spin -r 100 7070k 3030k
check_seventy_thirty
# Without a PMU, perf would fall back to a timer and show the same profile.
check_eq "the samples are zenpmu's" "$(recorded SAMPLE)" \
	"$(ledger_delta emitted)"

ledger_mark
check_top -F 2000
check_ge "its samples are zenpmu's too" 500 "$(ledger_delta emitted)"
finish
