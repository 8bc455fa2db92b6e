# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests of what holds only while zenpmu owns the counters.

# own_counters: until the end of the test, zenpmu owns them or refuses.
own_counters() {
	set_sysctl kernel.nmi_watchdog 0
	set_param counters own
}

# hold_event PMU [REQUEST]: keep an event of try_event's open in a stopped
# background process, whose pid is left in $holder.
hold_event() {
	background try_event "$1" "${2:-cpu}" hold >"$TMP/held"
	holder=$!
	wait_until 5 is_stopped "$holder" && [[ $(<"$TMP/held") == counts ]] &&
		return
	bail "cannot hold an event of $1: $(<"$TMP/held")"
}

# driver_lines: what the driver has logged since the last dmesg_mark.
driver_lines() {
	dmesg_new | grep '^zenpmu: ' | grep -Ev 'taints? kernel|tainting kernel'
}

# check_one_line NAME REGEX: it has logged one line, and that line matches.
check_one_line() {
	local rest=$'[^\n]*'

	check_match "$1" "^$rest(${2//.\*/$rest})$rest\$" "$(driver_lines)"
}

# register_accesses: the model's tallies of them, since boot.
register_accesses() {
	model tally | grep -E '^(rdmsr|wrmsr|rdpmc|lvtpc) '
}

# check_load_refused REASON: two checks.
check_load_refused() {
	check_fails "the load fails with ENODEV" "No such device" load_module
	check_one_line "one line says why" "$1"
}

# open_is_logged: try an open, for wait_until. The driver's line about it is
# rate-limited, so an earlier one may still be muting it.
open_is_logged() {
	try_event zenpmu cpu >/dev/null
	driver_lines >/dev/null && return
	nap 1
	return 1
}
