#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf top shows what ran while it was stopped
# runs: rig-only
# only: all
# matrix: 6.1/borrow latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/top.sh"
. "$(dirname "$0")/lib/adopt.sh"

screens() {
	grep -c PerfTop "$TMP/top"
}

# watch_stall PMU: set $share, and $losses from the header. perf top itself drops
# what is older than one refresh, so the stall is shorter than that.
watch_stall() {
	local top job

	ledger_mark
	: >"$TMP/top"
	background run_top -e "$1/instructions/u" -m 8 -c 100000
	top=$!
	wait_until 30 is_showing || bail "perf top did not start: $(<"$TMP/top")"
	kill -s STOP "$top"
	background taskset -c 0 spin -S 140M 60M
	job=$!
	wait_until 5 is_stopped "$job" || bail "spin did not finish"
	kill -s CONT "$top"
	# perf top looks at what it has read only once it reads something more.
	for _ in 1 2 3; do
		nap 0.11
		taskset -c 0 spin 0 0 300k
	done
	wait_until 10 at_least $(($(screens) + 1)) screens
	nap 0.05
	share=$(top_share)
	losses=$(grep -Eo 'lost: [0-9/]+ drop: [0-9/]+' "$TMP/top" | tail -n 1)
	diag "$1: hot_a has $share% of the two; $losses"
}

plan 6
skip_kernel_symbols
# Only spin runs on the CPU that perf top watches.
taskset -pc 1 $$ >/dev/null

scoped watch_stall zenpmu
check_within "it shows 70% and 30%" 70 "$share" 2
check_eq "perf top has lost and dropped nothing" "lost: 0/0 drop: 0/0" "$losses"
check_eq "nor has the driver" 0 "$(ledger_delta dropped)"

scoped watch_stall cpu
check_ge "cpu shows only the start of the stall" 95 "$share"

adopt samples
scoped watch_stall cpu
check_within "adopted, it shows 70% and 30%" 70 "$share" 2
check_eq "and nothing is lost or dropped" "lost: 0/0 drop: 0/0 0" \
	"$losses $(ledger_delta dropped)"
finish
