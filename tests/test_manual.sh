#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The recipes give the right answers, run as the manual prints them
# runs: native
# only: all
# timeout: 900
#
# One guest runs them beside two known workloads. test_packages.sh runs the
# troubleshooting page, which needs an installed system.

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/manual.sh"

# Runs in the guest. perf starts up much faster with no kernel symbols to read.
# shellcheck disable=SC2317 # in_guest calls it
follow_recipes() {
	local services=/sys/fs/cgroup/system.slice

	mount --bind /dev/null /proc/kallsyms
	run_block a-signal-driven-profiler-2

	mkdir -p "$services"/{busy,idle}.service
	(echo 0 >"$services/busy.service/cgroup.procs" &&
		exec spin -c 1 -n 'a worker' -r 0 7M 3M) &
	run_block a-flame-graph-of-the-whole-host-1
	run_block a-flame-graph-of-the-whole-host-2
	step report perf report --stdio -s comm -g none
	run_block ipc-for-each-cgroup-1
	run_block top-down-1
}

# frame_weight NAME: from the tooltips of the frames that have this name.
frame_weight() {
	sed -n "s/.*<title>$1 (\([0-9,]*\) cycles.*/\1/p" "$TMP/flamegraph.svg" |
		tr -d , | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# share PART REST: in percent.
share() {
	awk -v part="$1" -v rest="$2" 'BEGIN { print 100 * part / (part + rest) }'
}

# field STEP ROW_REGEX COLUMN
field() {
	awk -v row="$2" -v column="$3" '$0 ~ row { print $column + 0 }' "$TMP/$1.out"
}

check_flame_graph() {
	local name=a-flame-graph-of-the-whole-host

	run_block_in_root $name-3
	check_step "the recording is verified" $name-1 "complete \(held against"
	check_eq "the graph is as wide as the sum of the periods" \
		"$(field report "Event count" 5)" "$(frame_weight all)"
	check_within "it splits the work 70 to 30" 70 \
		"$(share "$(frame_weight hot_a)" "$(frame_weight hot_b)")" 3
	check_ge "a command's name may hold a space" "$(frame_weight hot_a)" \
		"$(frame_weight "a worker")"
}

check_profiler() {
	local name=a-signal-driven-profiler

	check_eq "the profiler compiles without a warning" 0 \
		"$(cat "$TMP/$name-1".{status,out})"
	check_within "its signals split the work 75 to 25" 75 \
		"$(share "$(field $name-2 heavy 1)" "$(field $name-2 light 1)")" 3
}

use_kernel 6.12 "$PACKAGER_PACKAGES"
split_page recipes
cp "$TMP/a-signal-driven-profiler-1.c" "$TMP/profiler.c"

ktap_plan 12
run_block_in_root a-signal-driven-profiler-1
check "a guest follows the recipes" in_guest follow_recipes
check_flame_graph
check_within "a busy cgroup has the model's IPC" 1.25 \
	"$(field ipc-for-each-cgroup-1 'busy.service.* ipc' 2)" 0.01
check_empty "an idle one has no line" "$(field ipc-for-each-cgroup-1 idle.service 1)"
check_within "top-down finds the model's share of back-end stalls" 40 \
	"$(field top-down-1 ^backend_bound 2)" 1
check_profiler
check_empty "no command fails" "$(grep -Lx 0 "$TMP"/*.status)"
check_every_block_ran
ktap_finish
