#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu adopt, doctor and status tell the truth under each setting
# runs: rig-only
# fresh: yes
#
# doctor tells of every refusal since the load, so the module must be new.

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"
. "$(dirname "$0")/lib/tool.sh"

STATE='.adopt, .in_force, .watchdog, .warnings[].code'

test_refusals() {
	capture setpriv --reuid 65534 zenpmu adopt all
	check_refusal "a user is told to use sudo" 3 "sudo zenpmu adopt all"
	tool adopt $'sample\e'
	check_refusal "a wrong word is shown as text, beside the right ones" 2 \
		"'sample\\\\x1b' is not none, samples or all"
}

test_watchdog_off() {
	tool adopt ALL
	check_report "a watchdog that is off stays off" 0 "$STATE" "all all off"
	set_param counters borrow
	tool adopt all
	check_report "a setting that is in the way is named, and not waited for" 1 \
		'.in_force, .waiter, (.hindrance | test("counters=borrow"))' \
		"samples null true"
}

test_samples() {
	tool adopt samples
	doctor
	check_report "under samples, borrowing needs no cure" 0 \
		".adopt, .mode, ($FINDINGS)" "samples borrow perf:advice"
	hold_event cpu sampling
	tool status
	check_report "status shows an adopted event" 0 \
		'.mode, .adopt, .adopted_events.cpu, .watchdog, .holders[].pid' \
		"adopt samples 1 cpu $holder"

	tool adopt all
	waiter=$(report .waiter)
	doctor
	check_match "doctor names who keeps all from taking over" \
		"acts as samples.*try_event \($holder\)" "$(finding adopt message)"
	put "$PARAMETERS/adopt" samples
	check "a waiter ends when the setting changes" \
		wait_until 10 has_ended "$waiter"
}

test_all() {
	put "$PARAMETERS/adopt" all
	doctor
	check_report "all, written by hand, has left the watchdog with cpu" 0 \
		".mode, ($FINDINGS)" "borrow mode:advice adopt:advice perf:advice"
	cure adopt
	doctor
	check_report "once cured, the counters are zenpmu's and it lives" 0 \
		'.mode, (.checks[] | select(.name == "watchdog") | .result)' "own ok"
	check_match "doctor says what all cannot serve" "branch stacks.*RDPMC" \
		"$(finding adopt message)"
	set_sysctl kernel.perf_event_paranoid 2
	doctor --reuid 65534
	check_report "a user is told the same" 0 ".mode, ($FINDINGS)" \
		"own perf:advice"
	check_match "status shows the watchdog's groups" \
		"watchdog: on zenpmu.* resident .* the NMI watchdog" "$(zenpmu status)"

	perf_record --synth=no -b -e cpu/instructions/u -- true >/dev/null
	doctor
	check_match "doctor tells of a refusal" \
		"^$(ledger unserved) opens were refused.*branch" \
		"$(finding unserved message)"
}

# Switched on while zenpmu owns the counters, the watchdog finds none.
test_dead() {
	tool adopt none
	put /proc/sys/kernel/nmi_watchdog 0
	hold_event zenpmu
	put /proc/sys/kernel/nmi_watchdog 1
	tool adopt none
	check_report "a dead watchdog has to wait for the counters" 1 \
		"$STATE" "none none dead waiting"
	waiter=$(report .waiter)
	stop "$holder" KILL
	wait_until 10 has_ended "$waiter"
	tool adopt
	check_report "and is then revived" 0 "$STATE" "none none cpu"
}

need_tool
plan 16
load_module || bail "cannot load zenpmu"
skip_kernel_symbols
will_adopt
test_refusals
scoped test_watchdog_off
tool adopt none
set_sysctl kernel.nmi_watchdog 1
scoped test_samples
scoped test_all
scoped test_dead
finish
