# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the rig's debug kernel can tell afterwards.

KMEMLEAK=/sys/kernel/debug/kmemleak
# shellcheck disable=SC2034 # for the runner
DEBUG_KERNEL_COST=20

on_debug_kernel() {
	[[ -e $KMEMLEAK ]]
}

# leaks: print them. kmemleak reports only what is five seconds old, and
# unchanged since the scan before.
leaks() {
	nap 6
	put "$KMEMLEAK" scan && put "$KMEMLEAK" scan && cat "$KMEMLEAK" ||
		echo "cannot scan"
}

# It switches itself off at its first complaint, and when it runs out of room.
lockdep_is_on() {
	grep -Eq '^ debug_locks: +1$' /proc/lockdep_stats
}

# save_coverage DIRECTORY: gcov's counts since the boot, in a new directory there.
save_coverage() {
	local copy file

	mkdir -p "$1" && copy=$(mktemp -d "$1/XXXXXX") || return
	while read -r file; do
		cat "$file" >"$copy/${file##*/}" || return
	done < <(find /sys/kernel/debug/gcov -path '*/module/src/*.gcda')
}
