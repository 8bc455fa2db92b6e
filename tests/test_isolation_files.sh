#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The books are root's alone, and a name in them stays text
# runs: rig-only
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

# A screen clear, a new line, quotes, an 8-bit CSI, bad UTF-8 and a turn of the
# writing direction, within the 15 bytes of a comm.
NAME=$'\e[J\nQ="\\\x9b\xff\xe2\x80\xae'
CGROUP=zenpmu-${NAME//$'\n'/}

# open_to UID TEST DIRECTORY: the files there that pass find's test.
open_to() {
	setpriv --reuid "$1" --regid "$1" --clear-groups \
		find "$3" -type f "$2"
}

# debugfs itself is closed by default, but an administrator may open it.
test_permissions() {
	at_exit chmod "$(stat -c %a "${BOOKS%/*}")" "${BOOKS%/*}"
	chmod 755 "${BOOKS%/*}"
	check_match "root can read the books and the knobs" 'ledger' \
		"$(open_to 0 -readable "$BOOKS")"
	check_empty "a user can read none" "$(open_to 65534 -readable "$BOOKS")"
	check_empty "and write none, nor any parameter" \
		"$(open_to 65534 -writable "$BOOKS"
		   open_to 65534 -writable "$PARAMETERS")"
}

# check_text NAME REGEX TEXT: it shows that, and nothing of the name is raw.
check_text() {
	local LC_ALL=C

	if [[ $3 =~ $2 && ${3//$'\n'/} != *[^[:print:]]* &&
	      $3 != *$'\n'Q=* ]]; then
		pass "$1"
	else
		fail "$1" "${3@Q}"
	fi
}

start_named() {
	# shellcheck disable=SC2016 # for that shell
	background bash -c 'exec -a perf "$0" "$@"' "$TMP/$NAME" \
		stat -o /dev/null -a -e "$1/cycles/" -G "$CGROUP"
}

holds_event() {
	[[ $(ls -l "/proc/$1/fd") == *perf_event* ]]
}

test_own() {
	set_param debug_enable 1
	start_named zenpmu
	wait_until 20 group_ids >/dev/null
	check_text "debugfs" 'comm=\\033' "$(cat "$BOOKS"/{groups,events})"
	check_text "dmesg" 'open' "$(dmesg_new)"
	check_text "zenpmu status" '\\033' "$(zenpmu status)"
	tool status
	check_text "zenpmu status --json" '\\033' "$(report '.groups[].comm')"
}

test_doctor() {
	live_settles 5
	set_param counters own
	start_named cpu
	wait_until 20 holds_event $!
	check_text "zenpmu doctor" '\\x1b' "$(zenpmu doctor 2>&1)"
	tool doctor
	check_text "zenpmu doctor --json" '\\x1b' "$(report '.. | strings')"
}

need_tool
plan 10
export LC_ALL=C.UTF-8
ln -s "$(type -P perf)" "$TMP/$NAME"
mkdir "/sys/fs/cgroup/$CGROUP" && at_exit rmdir "/sys/fs/cgroup/$CGROUP"
scoped test_permissions
scoped test_own
scoped test_doctor
check_text "zenpmu verify" '\\x1b' "$(zenpmu verify "$TMP/$NAME" 2>&1)"
finish
