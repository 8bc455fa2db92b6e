#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An unprivileged user may open on zenpmu just what cpu allows
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

LEVELS=(-1 0 1 2 3)

# answers PMU LEVEL [SETPRIV_OPTION]...
answers() {
	put /proc/sys/kernel/perf_event_paranoid "$2"
	setpriv --reuid=nobody "${@:3}" \
		"$TMP/try_event" "$1" task kernel cpu parent
}

# table PMU: a line for each level, then one for a user with CAP_PERFMON.
table() {
	local level

	for level in "${LEVELS[@]}"; do
		answers "$1" "$level"
	done
	answers "$1" 2 --inh-caps=+perfmon --ambient-caps=+perfmon
}

plan $((${#LEVELS[@]} + 2))
install "$(command -v try_event)" "$TMP"
set_sysctl kernel.perf_event_paranoid 2
mapfile -t theirs <<<"$(table cpu)"
mapfile -t ours <<<"$(table zenpmu)"

for i in "${!LEVELS[@]}"; do
	check_eq "level ${LEVELS[i]}: ${theirs[i]}" "${theirs[i]}" "${ours[i]}"
done
check_eq "CAP_PERFMON: ${theirs[-1]}" "${theirs[-1]}" "${ours[-1]}"
check_eq "level 2 allows the user's own task, in user mode" \
	"counts EACCES EACCES EACCES" "${ours[3]}"
finish
