#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -p fits into the memory cgroup of the service that it profiles
# runs: rig-only
# only: all
# also: latest/borrow
#
# The service has 90 MB and 100 threads, and its cgroup 128 MiB.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/pool.sh"

CGROUP=/sys/fs/cgroup/service.$$
# shellcheck disable=SC2016 # for that shell
launcher=(sh -c 'echo 0 >"$0/cgroup.procs" && exec "$@"' "$CGROUP")
STALLED=(--call-graph dwarf -c 100000 --period)

peak_kb() {
	echo $(($(<"$CGROUP/memory.peak") >> 10))
}

kills() {
	awk '$1 == "oom_kill" { print $2 }' "$CGROUP/memory.events"
}

# check_survives stalled|prompt RECORD_OPTION...: four checks.
check_survives() {
	record_pool "$1" zenpmu "${@:2}"
	check_eq "$1: perf succeeds, and nobody is killed" "0 0" "$? $(kills)" ||
		bail "the service is gone"
	diag "peak $(peak_kb) KiB, merged $(ledger_delta merged); dropped:" \
		"$(ledger_delta dropped_ring_full) for the ring," \
		"$(ledger_delta dropped_backlog_full) for the backlog," \
		"$(ledger_delta dropped_unread) unread"
	read_pool
	check_pool_is_whole
}

plan 10
skip_kernel_symbols
mkdir "$CGROUP" && at_exit rmdir "$CGROUP"
put "$CGROUP/memory.max" 128M || bail "cannot limit the cgroup"
# A file in memory would be charged to the cgroup for good.
DATA=/var/service.data
at_exit rm -f "$DATA"
# So would perf's own files, if no earlier test in this boot had read them.
record_marked cpu "${STALLED[@]}" -- true
start_pool 100 86
load=(200000000 100000000)

# Before Linux 6.12 the peak cannot be reset, so cpu goes first.
record_pool prompt cpu -g || bail "the recording on cpu failed"
cpu_peak=$(peak_kb)
diag "cpu: peak $cpu_peak KiB"
check_survives prompt -g
check_le "the peak is within 4 MiB of cpu's" $((cpu_peak + 4096)) "$(peak_kb)"

check_survives stalled "${STALLED[@]}"
check_cpu_loses_pool "${STALLED[@]}"
finish
