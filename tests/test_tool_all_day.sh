#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu stat's memory stays flat over 100,000 intervals
# runs: rig-only
# only: soak
# timeout: 3000
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

INTERVALS=${ZENPMU_INTERVALS:-100000}

# Of the tool and its perf, in KiB.
private_memory() {
	awk '/^RssAnon/ { sum += $2 } END { print sum }' \
		/proc/{"$1","$(pgrep -P "$1")"}/status
}

need_tool
plan 2
shorten_kallsyms
mkfifo "$TMP/lines"
background zenpmu stat -j -C 0 -I 1 -e cycles,instructions -o "$TMP/lines"
pid=$!
exec 3<"$TMP/lines"
head -n 1000 <&3 >/dev/null
early=$(private_memory $pid)
check_eq "the intervals come" "$INTERVALS" "$(head -n "$INTERVALS" <&3 | wc -l)"
check_within "and take no memory" "$early" "$(private_memory $pid)" 64
exec 3<&-
finish
