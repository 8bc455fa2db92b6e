#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -p and -G sample their target and nobody else
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

CGROUP=zenpmu-sampling

# record_pair NAME OPTION...: the two processes share CPU 0, and run only for
# as long as perf's own command lets them.
record_pair() {
	local pair="$target $bystander"

	check "$1: perf record runs" perf_record -e "$SAMPLED/instructions/u" \
		-c 1000000 "${@:2}" -- sh -c \
		"kill -CONT $pair; sleep 0.1; kill -STOP $pair"
	list_samples comm
	check_range "$1: the target has half of the CPU" \
		$((30 - 2 * KERNEL_PERCENT)) 70 "$(samples_with target)"
	check_eq "$1: nobody else is sampled" "$(samples_with target)" \
		"$(samples_with .)"
}

plan 6
skip_kernel_symbols
mkdir "/sys/fs/cgroup/$CGROUP" || bail "cannot make a cgroup"
at_exit rmdir "/sys/fs/cgroup/$CGROUP"
start_stopped -c 0 -r 0 -n target 1M
target=$!
start_stopped -c 0 -r 0 -n bystander 1M
bystander=$!

record_pair process -p "$target"
put "/sys/fs/cgroup/$CGROUP/cgroup.procs" "$target"
record_pair cgroup -a -G "$CGROUP" --synth task
finish
