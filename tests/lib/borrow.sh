# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests of what holds only while zenpmu borrows the counters.

# occupy_counters: as on a default host, unless a variant's recording has them.
occupy_counters() {
	in_variant borrow-busy || set_sysctl kernel.nmi_watchdog 1
}

# start_recording PMU [OPTION]...: a perf record -a into $TMP/PMU.data, with its
# pid in $recorder. It takes a sample for each million user instructions.
start_recording() {
	local ask ack

	exec {ask}<> <(:) {ack}<> <(:)
	background perf record -q -a -e "$1/instructions/u" -c 1000000 -B -N \
		--no-bpf-event --synth=no -o "$TMP/$1.data" "${@:2}" \
		-D -1 --control "fd:$ask,$ack"
	# shellcheck disable=SC2034 # for the tests
	recorder=$!
	echo enable >&"$ask"
	read -r -t 30 -u "$ack" _ || bail "perf record did not start"
}

# check_recording PMU PID SAMPLES TOLERANCE: it has as many of that process,
# and lost none. Two checks.
check_recording() {
	perf script -i "$TMP/$1.data" -F pid --show-lost-events >"$TMP/script"
	check_within "$1's recording has each sample" "$3" \
		"$(grep -c "^ *$2 *\$" "$TMP/script")" "$4"
	check_eq "and no LOST record" 0 "$(grep -c LOST "$TMP/script")"
}
