#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu adopt moves the watchdog, at once or when older events have gone
# runs: rig-only
# matrix: 6.1 latest
# only: all

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"
. "$(dirname "$0")/lib/owner.sh"
. "$(dirname "$0")/lib/tool.sh"

STATE='.adopt, .in_force, .watchdog, .warnings[].code'
CPUS=$(nproc)

# The sysctl, and the number of CPUs whose watchdog is on zenpmu's counters.
watchdog() {
	echo "$(<"$WATCHDOG") $(own_watchdogs)"
}

hooks_in() {
	grep -c ' on$' "$BOOKS/hooks"
}

test_at_once() {
	tool adopt all
	check_report "all is in force at once" 0 "$STATE" "all all zenpmu"
	check_eq "the watchdog has moved, and its sysctl is as it was" \
		"1 $CPUS" "$(watchdog)"
	tool adopt none
	check_report "so is none" 0 "$STATE" "none none cpu"
	check_eq "the watchdog is back, and the hooks are out" "1 0 0" \
		"$(watchdog) $(hooks_in)"
}

test_waiting_for_cpu() {
	local first

	hold_event cpu
	# This would never end if the waiter kept the pipe open.
	zenpmu adopt --json all 9>&1 | cat >"$REPORT"
	status=$?
	check_report "an older event of cpu's is named" 1 \
		"$STATE, (.holders[] | .comm, .pid)" \
		"all samples cpu waiting try_event $holder"
	first=$(report .waiter)
	tool adopt all
	waiter=$(report .waiter)
	check "a second command leaves no second waiter" has_ended "$first"
	check_eq "the waiter has nothing open but its lock" \
		"/dev/null /run/zenpmu-adopt.lock" \
		"$(readlink "/proc/$waiter"/fd/* | sort -u | xargs)"
	stop "$holder" KILL
	check "when that event has gone, the waiter ends" \
		wait_until 10 has_ended "$waiter"
	check_eq "and has moved the watchdog" "1 $CPUS" "$(watchdog)"
}

test_waiting_for_zenpmu() {
	hold_event cpu
	tool adopt none
	check_report "an older event on zenpmu's counters is named" 1 \
		"$STATE, (.users[] | .comm, .pid)" \
		"none none zenpmu waiting still_held try_event $holder"
	waiter=$(report .waiter)
	stop "$holder" KILL
	wait_until 10 has_ended "$waiter"
	check_eq "after it, the watchdog is back, and the hooks are out" "1 0 0" \
		"$(watchdog) $(hooks_in)"
}

need_tool
plan 11
will_adopt
set_sysctl kernel.nmi_watchdog 1
test_at_once
test_waiting_for_cpu
test_waiting_for_zenpmu
finish
