#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_soak_bolt.sh
# runs: rig-only
. "$(dirname "$0")/../lib/driver.sh"
. "$(dirname "$0")/../lib/adopt.sh"

# record NAME ARGUMENT...: as BOLT's manual has it.
record() {
	check "$1: perf records" \
		perf record -o "$1.data" -e cycles:u -j any,u -F 20000 "${@:2}"
}

plan 6
skip_kernel_symbols
adopt none
record prompt -m 2048 ./queries
record alone ./queries stall
switch_adopt samples
record stalled ./queries stall
check_eq "nothing is dropped" 0 "$(ledger_delta dropped)"
check_ge "but much is merged" 1000 "$(ledger_delta merged)"
check "zenpmu expands it" zenpmu expand stalled.data expanded.data
finish
