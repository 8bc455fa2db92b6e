#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf stat and perf record work while cpu holds the counters
# runs: rig-only
# also: 6.1 latest
# variants: borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/borrow.sh"

plan 9
skip_kernel_symbols
occupy_counters
watchdog=$(</proc/sys/kernel/nmi_watchdog)

perf_stat -e zenpmu/cycles/u,zenpmu/instructions/u \
	-e cpu/cpu-cycles/u,cpu/instructions/u spin 100M
check_within "perf stat counts the loop" 100000000 "$(stat_count 2)" 1%
check_eq "its counts equal cpu's" "$(stat_count 3) $(stat_count 4)" \
	"$(stat_count 1) $(stat_count 2)"
check_eq "the ledger counts both opens as borrowed" 2 "$(ledger_delta borrowed)"

check "perf record runs" perf_record -F "$OFF_TICK_HZ" -e zenpmu/cycles/ \
	spin -r 100 7070k 3030k
check_seventy_thirty
check_eq "emitted is what the file holds" "$(recorded SAMPLE)" \
	"$(ledger_delta emitted)"
check_eq "the watchdog's switch is untouched" "$watchdog" \
	"$(</proc/sys/kernel/nmi_watchdog)"
finish
