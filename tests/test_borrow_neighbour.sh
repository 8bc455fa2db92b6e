#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A recording on cpu loses nothing beside a borrowed one that stalls
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/borrow.sh"
. "$(dirname "$0")/lib/samples.sh"

plan 7
skip_kernel_symbols
occupy_counters
# Started beforehand, so that its own work is all that the recordings see.
start_stopped -c 0 300M
spinner=$!
start_recording cpu
neighbour=$recorder
start_recording zenpmu -m 2
check_eq "zenpmu borrows" 2 "$(event_ids state=open mode=borrow | wc -l)"

kill -STOP "$recorder"
await_quiet
kill -CONT "$spinner"
wait "$spinner"
check_ge "its ring is full, and samples wait" 100 "$(ledger queued)"
kill -CONT "$recorder"
check "they are replayed" wait_until 10 prints 0 ledger queued
stop "$recorder" INT
stop "$neighbour" INT
check_recording cpu "$spinner" 300 1
check_recording zenpmu "$spinner" 300 1
finish
