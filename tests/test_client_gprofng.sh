#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: gprofng profiles a threaded program on primary mode
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events --with binutils,bpftrace,papi-tools,prometheus-node-exporter
# module: primary=1
# only: all
. "$(dirname "$0")/lib/driver.sh"

# share FUNCTION
share() {
	awk -v name="$1" '$NF == name { print $(NF - 1) }' "$TMP/profile"
}

plan 4
check "gprofng collects" gprofng collect app -p off -h insts,1000003 \
	-o "$TMP/test.er" two_threads
gprofng display text -metrics e.%insts -functions "$TMP/test.er" >"$TMP/profile"
diag "$(<"$TMP/profile")"
check_within "one thread has three parts" 75 "$(share hot_a)" 1
check_within "the other has one" 25 "$(share hot_b)" 1
# The collector's signal handler is sampled too.
check_range "zenpmu took a sample a million" 800 830 "$(ledger_delta emitted)"
finish
