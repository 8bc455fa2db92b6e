#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf stat counts each cgroup's tasks apart, on a CPU that they share
# runs: host-safe
# also: 6.1 latest 6.1/borrow latest/borrow
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"

CGROUPS=/sys/fs/cgroup
LIGHT=zenpmu-$$-light
HEAVY=zenpmu-$$-heavy
EVENT=zenpmu/instructions/u

make_cgroup() {
	mkdir "$CGROUPS/$1" || bail "cannot make the cgroup $1"
	at_exit rmdir "$CGROUPS/$1"
}

# 100M instructions in one cgroup, 200M below the other and 50M in neither.
# shellcheck disable=SC2016 # for the inner shell
WORKLOAD=(sh -c '
	(echo 0 >"$1/cgroup.procs" && exec spin -c 0 100M) &
	(echo 0 >"$2/cgroup.procs" && exec spin -c 0 200M) &
	spin -c 0 50M
	wait' sh "$CGROUPS/$LIGHT" "$CGROUPS/$HEAVY/inner")

check_split() {
	check_within "$1: a cgroup's work" 100000000 "$(stat_count 1)" 1%
	check_within "$1: a nested cgroup's work counts for its parent" \
		200000000 "$(stat_count 2)" 1%
}

plan 4
# Cgroup events need the root to have a controller enabled.
if [[ -z $(<"$CGROUPS/cgroup.subtree_control") ]]; then
	put "$CGROUPS/cgroup.subtree_control" +pids
	at_exit put "$CGROUPS/cgroup.subtree_control" -pids
fi
make_cgroup "$LIGHT"
make_cgroup "$HEAVY"
make_cgroup "$HEAVY/inner"

perf_stat -a -e "$EVENT,$EVENT" -G "$LIGHT,$HEAVY" -- "${WORKLOAD[@]}"
check_split -G
perf_stat -a -e "$EVENT" --for-each-cgroup "$LIGHT,$HEAVY" -- "${WORKLOAD[@]}"
check_split --for-each-cgroup
finish
