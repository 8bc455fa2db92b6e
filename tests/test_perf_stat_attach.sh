#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf stat -p counts a process that is already there
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 2
background spin -s 100M
target=$!
wait_until 5 is_stopped "$target" || bail "spin does not stop"

# perf's own workload lets the target go, and lasts until it has finished.
# shellcheck disable=SC2016 # for the inner shell
perf_stat -p "$target" -e zenpmu/instructions/u -- timeout 60 sh -c '
	kill -CONT "$1"
	while grep -qs "^State:.[RSD]" "/proc/$1/status"; do sleep 0.05; done
' sh "$target"
check_within "its work is counted, and no other" 100000000 "$(stat_count 1)" 1%
check_eq "the event runs all the time" 100.00 "$(stat_running 1)"
finish
