# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The driver's debugfs files. A reader prints nothing and fails where the name
# or the id is missing, so that a misspelling never reads as zero.

BOOKS=/sys/kernel/debug/zenpmu
declare -A ledger_at_mark

# book_value FILE NAME: from a file of "name value" lines.
book_value() {
	[[ $'\n'$(<"$BOOKS/$1") =~ $'\n'"$2 "([^$'\n']+) ]] &&
		echo "${BASH_REMATCH[1]}"
}

# ledger NAME: the total since the module was loaded.
ledger() {
	book_value ledger "$1"
}

# live NAME
live() {
	book_value live "$1"
}

# ledger_mark: ledger_delta starts here. The plan sets the first mark.
ledger_mark() {
	local name value

	while read -r name value; do
		ledger_at_mark[$name]=$value
	done <<<"$(<"$BOOKS/ledger")"
}

# ledger_delta NAME
ledger_delta() {
	local now

	now=$(ledger "$1") && echo $((now - ${ledger_at_mark[$1]:-0}))
}

# book_select FILE KEY [KEY=VALUE]...: from a file of "key=value" words, KEY
# of every line that has all the given words.
book_select() {
	awk -v key=" $2=" -v wanted="${*:3}" '
		BEGIN { words = split(wanted, word) }
		{
			line = " " $0 " "
			for (i = 1; i <= words; i++)
				if (!index(line, " " word[i] " "))
					next
			if (!(start = index(line, key)))
				next
			line = substr(line, start + length(key))
			print substr(line, 1, index(line, " ") - 1)
			found = 1
		}
		END { exit !found }' "$BOOKS/$1"
}

# event_field ID KEY
event_field() {
	book_select events "$2" "id=$1"
}

# event_ids [KEY=VALUE]..., as in: event_ids state=open sampling=1
event_ids() {
	book_select events id "$@"
}

# group_field LEADER_ID KEY
group_field() {
	book_select groups "$2" "id=$1"
}

# group_ids [KEY=VALUE]..., as in: group_ids owner=$pid state=resident
group_ids() {
	book_select groups id "$@"
}

# knob_set KNOB ID [VALUE]: a value of 0 lifts the knob.
knob_set() {
	put "$BOOKS/test/$1" "${*:2}"
}

# knob_acks KNOB ID: how often it has taken effect since it was set.
knob_acks() {
	local id acks

	while read -r id _ acks; do
		[[ $id == "$2" ]] && echo "$acks" && return
	done <<<"$(<"$BOOKS/test/$1")"
	return 1
}

# knob_wait KNOB ID [ACKS]
knob_wait() {
	wait_until 5 at_least "${3:-1}" knob_acks "$1" "$2"
}

# live_is_zero: prints what is still held.
live_is_zero() {
	local name value status=0

	while read -r name value; do
		[[ $value == 0 ]] && continue
		echo "live: $name $value"
		status=1
	done <<<"$(<"$BOOKS/live")"
	return "$status"
}

# live_settles [SECONDS]: the same, once the driver has had the time to let go.
live_settles() {
	wait_until "${1:-${ZENPMU_SETTLE_SECONDS:-1}}" live_is_zero >/dev/null ||
		live_is_zero
}

# events_mark_judged: the lines that "events" has now are earlier tests', which
# have checked them. Under emulation, checking them again would take longer than
# most tests do.
events_mark_judged() {
	cat "$BOOKS/events" >"$TMP/judged_events"
}

# books_balance: both equations, in total and for each event. Prints those
# that do not hold. The second is exact only once the events are stopped.
books_balance() {
	awk -v judged_file="$TMP/judged_events" -f "$TEST_LIB/balance.awk" \
		"$BOOKS/ledger" "$BOOKS/events"
}
