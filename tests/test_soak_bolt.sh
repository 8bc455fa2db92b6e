#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: BOLT and llvm-profgen find SQLite's hot branches in an expanded recording
# runs: native
# only: soak
# timeout: 1200
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/manual.sh"

# Both of these print "COUNT EDGE" for the recording NAME.
# Under the name perf2bolt-19 it would take itself for llvm-bolt.
edges_by_bolt() {
	in_root /usr/lib/llvm-19/bin/perf2bolt -p "$1.data" -o "$1.fdata" \
		queries >&2 &&
		awk '{ print $8, $2 "+" $3 "->" $5 "+" $6 }' "$1.fdata"
}

# Debian's SQLite has no line numbers, so this stops at the addresses.
edges_by_profgen() {
	in_root llvm-profgen-19 --binary=queries --perfdata="$1.data" \
		--skip-symbolization --output="$1.prof" >&2 &&
		awk -F : '/->/ { print $2, $1 }' "$1.prof"
}

hottest() {
	"edges_by_$1" "$2" 2>"$2.log" | sort -snr | awk 'NR <= 20 { print $2 }'
}

# in_common TOOL NAME: how many of an unstalled run's 20 hottest edges it has too.
in_common() {
	grep -cxFf <(hottest "$1" prompt) <(hottest "$1" "$2")
}

# shellcheck disable=SC2317 # in_guest calls it
follow_recipes() {
	mount --bind /dev/null /proc/kallsyms
	run_block memory-profiling-1
	run_block bolt-1
}

use_kernel "${ZENPMU_KERNEL:=6.12}" bolt-19,libsqlite3-dev,llvm-19
cd "$TMP" || exit
in_root gcc -O2 -Wl,--emit-relocs -o queries "$CHECKOUT/tests/bolt/queries.c" \
	-l:libsqlite3.a -lm || bail "cannot compile the workload"

ktap_plan 9
check "a guest makes the recordings" "$CHECKOUT/scripts/run" --ibs \
	--kernel "$ZENPMU_KERNEL" "$CHECKOUT/tests/bolt/guest.sh"
for tool in bolt profgen; do
	expanded=$(in_common $tool expanded) alone=$(in_common $tool alone)
	diag "$tool: $expanded of 20 expanded, $alone on mainline alone"
	check_ge "$tool finds the hottest edges" 18 "$expanded" ||
		diag "$(<expanded.log)"
	check_le "which on mainline alone it does not" 17 "$alone"
done

cp queries program && rm expanded.data
split_page precise
check "a guest follows the manual" in_guest follow_recipes --ibs
check_step "perf mem names a level and a function" memory-profiling-1 \
	"RAM hit.*sqlite3VdbeExec"
run_block_in_root bolt-2
check "the program that BOLT has rewritten runs" in_root ./program.bolt
check_every_block_ran
ktap_finish
