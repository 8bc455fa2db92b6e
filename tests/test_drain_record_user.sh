#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An ordinary user's perf record -p on 16 threads loses nothing in a stall
# runs: rig-only
# also: 6.1/borrow latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/pool.sh"

# A user's allowance for the probe outlasts the test, so each run has its own.
OWNER=$((100001 + 2 * $$))
launcher=(setpriv --reuid "$OWNER" --regid "$OWNER" --clear-groups)
# Some kernels refuse such a user the kernel's part of a call chain.
OPTIONS=(-g --user-callchains -m 8)

plan 5
skip_kernel_symbols
set_sysctl kernel.perf_event_paranoid 2
install -d -o "$OWNER" "$TMP/own"
DATA=$TMP/own/perf.data
start_pool 16
add_load 2 80000000
add_load 14 20000000

record_pool stalled zenpmu "${OPTIONS[@]}" || bail "the recording failed"
read_pool
check_pool_is_whole
check_eq "nothing is merged" 0 "$(ledger_delta merged)"
check_cpu_loses_pool "${OPTIONS[@]}"
finish
