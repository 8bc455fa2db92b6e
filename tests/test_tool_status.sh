#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu status shows the mode and who holds which counter
# runs: host-safe
# only: all

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"
. "$(dirname "$0")/lib/tool.sh"

NAME=$'a\e[2J\n"b'

has_resident_group() {
	group_ids state=resident >/dev/null
}

# start_perf ARGUMENT...: under a name that would clear the screen.
start_perf() {
	ln -sf "$(type -P perf)" "$TMP/$NAME"
	# shellcheck disable=SC2016 # for that shell
	background bash -c 'exec -a perf "$0" "$@"' "$TMP/$NAME" "$@"
	perf_pid=$!
}

test_idle() {
	tool status
	check_report "at rest" 0 '.mode, (.groups | length), .ledger.accepted' \
		"idle 0 $(ledger accepted)"
	check_eq "its text has every line of the ledger" \
		"$(cut -d ' ' -f 1 "$BOOKS/ledger")" \
		"$(zenpmu status | awk 'listed { print $1 } /^ledger/ { listed = 1 }')"
	capture setpriv --reuid 65534 zenpmu status
	check_refusal "it needs root, and says so" 3 sudo
}

test_own() {
	start_perf stat -C 0 -e '{zenpmu/cycles/,zenpmu/branches/}' -o /dev/null
	wait_until 20 has_resident_group
	tool status
	check_report "a group, its owner and its counters" 0 \
		'.mode, (.groups[] | .owner, .cpu, .pid, (.counters | join(",")))' \
		"own $perf_pid 0 null $(group_field "$(group_ids)" counters)"
	check_match "the owner's name stays text" \
		' resident +2 [0-5],[0-5] .* a\\033\[2J\\012"b \(' "$(zenpmu status)"
}

test_borrow() {
	set_param counters borrow
	start_perf record --synth=no --no-bpf-event -C 0 -e zenpmu/cycles/ \
		-o "$DATA" 2>/dev/null
	wait_until 20 at_least 1 event_ids state=open mode=borrow
	tool status
	check_report "a borrowing sampler" 0 '.mode, .setting, .borrowing_events' \
		"borrow borrow 1"
}

test_borrowed_count() {
	set_param counters borrow
	hold_event zenpmu
	tool status
	check_report "a borrowing counter, and its holder" 0 \
		'.mode, .borrowed_events, (.holders[] | select(.borrowed > 0) | .pid)' \
		"borrow 1 $holder"
}

test_holder_name() {
	start_perf stat -C 0 -e cpu/instructions/ -o /dev/null
	wait_until 20 grep -q "^pid=$perf_pid " "$BOOKS/holders"
	check_match "a holder's name stays text" \
		" $perf_pid +1 +0 +0 +no  "'a\\033\[2J\\012"b' "$(zenpmu status)"
}

need_tool
plan 8
skip_kernel_symbols
test_idle
scoped test_own
scoped test_borrow
scoped test_borrowed_count
scoped test_holder_name
finish
