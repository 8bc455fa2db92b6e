#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu stat and topdown report each interval, cgroup and CPU
# runs: rig-only
# matrix: 6.1 latest
# fresh: yes
# only: all
# timeout: 400
#
# In a shared boot, reading the closed events of other tests would be a load too.

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

SLICE=/sys/fs/cgroup/tool.slice
GROUPS_OF_EVENTS='{instructions,cycles,r0c1,r0c2},{r0c3,r0c4,r0c5}'

# lines FILTER: over all the lines of the last report, as one array.
lines() {
	jq -rs "[$1] | map(tostring) | join(\" \")" "$REPORT"
}

# A script: in_cgroup NAME COMMAND...
# shellcheck disable=SC2016 # for that shell
IN_CGROUP='in_cgroup() (echo 0 >"'$SLICE'/$1/cgroup.procs"; shift; exec "$@"); '

test_cgroups() {
	tool stat -e cycles:u,instructions:u --for-each-cgroup 'tool.slice/.*\.service$' \
		-- sh -c "$IN_CGROUP in_cgroup a.service spin 30M
			in_cgroup inner.slice/b.service spin 60M"
	check_eq "a pattern finds nested units, and each gets its own count" \
		"tool.slice/a.service 30 tool.slice/idle.service 0 tool.slice/inner.slice/b.service 60" \
		"$(lines '.[] | .cgroup, (.events[1].count // 0 | . / 1e6 | floor)')"
	check_eq "as JSON lines" 3 "$(wc -l <"$REPORT")"

	capture zenpmu stat -G $SLICE/inner.slice -C 1 -- sh -c "$IN_CGROUP
		in_cgroup inner.slice/b.service spin -c 1 40M
		in_cgroup inner.slice/b.service spin -c 0 40M"
	check_match "-G includes what is below, and -C leaves a CPU out" \
		"tool.slice/inner.slice +4[0-9]{7} +instructions.* 1\.2[45][0-9] +ipc" \
		"$(<"$REPORT")"
	tool stat -G nonesuch true
	check_refusal "a cgroup that is not there is named" 3 "no cgroup 'nonesuch'"
}

test_removal() {
	mkdir $SLICE/gone.service
	tool stat -I 100 -e instructions:u --for-each-cgroup tool.slice/gone.service,tool.slice/a.service \
		-- sh -c "$IN_CGROUP in_cgroup gone.service spin 150M
			rmdir $SLICE/gone.service; sleep 0.3; in_cgroup a.service spin 250M"
	check_eq "it outlives a cgroup, and the intervals add up" "0 150 250" \
		"$status $(lines 'group_by(.cgroup) | reverse[] |
			map(.events[0].count) | add / 1e7 | floor * 10')"
}

# Bursts, and then steady work. The first event is pinned, and tells the truth.
# All runs on one CPU, since the rig's CPUs take time from each other.
test_bars() {
	# shellcheck disable=SC2016 # for that shell
	capture taskset -c 1 zenpmu stat -j -C 1 -I 500 \
		-e "instructions:D,{instructions,r0c1,r0c2,r0c3},{r0c4,r0c5,r0c6}" \
		-- bash -c 'exec 3<> <(:)
		for i in {1..12}; do spin -c 1 40M; read -t 0.05 -u 3; done; spin -c 1 1600M'
	diag "$(lines '.[] | .time, (.events[1] | .count, .margin)')"
	check_eq "an interval has the bar of its own slices: wide, and later narrow" \
		"true true" "$(lines '.[:4] | map(.events[1] | .margin / .count) |
		.[0] > 0.15, .[3] < .[0] / 3')"
	# No bar shows what every slice misses of the rotation, if the kernel counts.
	# perf can be preempted between two readings, so each event has its own time.
	# shellcheck disable=SC2016 # for jq
	check_eq "and the truth is inside each" "true true" "$(lines '.[0, 3].events |
		(.[0].count * .[1].time_enabled_ns / .[0].time_enabled_ns) as $truth |
		($truth - .[1].count | fabs) <= .[1].margin + $truth / 100')"
}

test_topdown() {
	tool topdown -I 200 -G tool.slice/a.service -- sh -c "$IN_CGROUP
		in_cgroup a.service spin 700M"
	check_eq "topdown has the model's share in an interval, with a bar" "40 true" \
		"$(lines '.[1].tree[2] | (.share * 100 | round), .margin > 0')"
	capture zenpmu topdown -I 200 -- spin 500M
	check_match "and a line of text for each" \
		"0\.4[0-9]{2} +frontend_bound 20\.0% \+- [0-9.]+ bad_spec" "$(<"$REPORT")"
}

test_live() {
	background zenpmu stat -a -I 50 -e "$GROUPS_OF_EVENTS" -o "$TMP/live"
	check "each interval is written as it ends" wait_until 30 grep -qs ipc "$TMP/live"
	stop $! TERM
	check_fails "a full output ends it" "No space" \
		timeout 60 zenpmu stat -a -I 50 -o /dev/full -- spin -r 0 1M
	check "and perf with it" wait_until 5 prints 0 live events
	check "and the command" wait_until 5 prints 0 pgrep -cx -r R spin
}

need_tool
plan 13
load_module || bail "cannot load zenpmu"
shorten_kallsyms
mkdir -p $SLICE/{a.service,idle.service,inner.slice/b.service}
at_exit rmdir $SLICE/{a.service,idle.service,inner.slice/b.service,inner.slice,}
test_cgroups
test_removal
test_bars
test_topdown
test_live
finish
