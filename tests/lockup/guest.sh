#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_borrow_lockup.sh
# runs: rig-only
. "$(dirname "$0")/../lib/driver.sh"
. "$(dirname "$0")/../lib/borrow.sh"

# The lockup lasts 3.9 s, at 0.8 cycles a nanosecond.
PERIOD=10000000 SAMPLES=312

plan 6
skip_kernel_symbols
set_sysctl kernel.hardlockup_panic 0
set_sysctl kernel.soft_watchdog 0
set_sysctl kernel.watchdog_thresh 1
occupy_counters
start_recording cpu -e "cpu/cpu-cycles,period=$PERIOD/k"
neighbour=$recorder
start_recording zenpmu -e "zenpmu/cycles,period=$PERIOD/k"
check_eq "zenpmu borrows" 4 "$(event_ids state=open mode=borrow | wc -l)"
check "the watchdog is quiet so far" dmesg_is_clean

allow_dmesg 'hard LOCKUP|Call Trace'
ledger_mark
background taskset -c 0 insmod lockup.ko
locker=$!
wait "$locker" || bail "cannot load lockup.ko"
check "the watchdog reports the lockup" dmesg_has 'hard LOCKUP on cpu 0'
check_within "zenpmu samples all through it" "$SAMPLES" \
	"$(ledger_delta emitted)" 10%
stop "$neighbour" INT
check_recording cpu "$locker" "$SAMPLES" 3%
finish
