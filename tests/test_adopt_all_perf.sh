#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With adopt=all and the watchdog on, plain perf runs on zenpmu's counters
# runs: rig-only
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"

WORK=$((200000000 * KERNEL_COST))
NEAR=$((3 + KERNEL_PERCENT))%

# count_of REGEX: the first count of an event with such a name.
count_of() {
	awk -F ';' -v name="^(cpu/)?($1)[/:]?[uH]?\$" \
		'$3 ~ name { print $1; exit }' "$STAT"
}

# five_users: the least time that any of their events ran, in percent. Each perf
# is the workload of the one before, so all are open at once.
five_users() {
	local command=(spin 50M) i

	for i in 1 2 3 4 5; do
		command=(perf stat -x ';' -o "$TMP/user$i" -e "cycles,instructions"
			"${command[@]}")
	done
	"${command[@]}" || return
	for i in 1 2 3 4 5; do
		STAT=$TMP/user$i stat_running 1
		STAT=$TMP/user$i stat_running 2
	done | sort -n | head -n 1
}

# check_mixed EVENTS: both count the work.
check_mixed() {
	perf_stat -e "$1" spin $WORK
	check_within "$1" $((2 * WORK)) $(($(stat_count 1) + $(stat_count 2))) $NEAR
}

is_logged() {
	perf record -q -b -o /dev/null true 2>/dev/null
	dmesg_has 'zenpmu: adopt: .*branch stack'
}

plan 15
skip_kernel_symbols
adopt samples
check_le "on cpu's counters, five users take turns" 90 "$(five_users)"

switch_adopt all
check_eq "the watchdog has moved" "$(nproc)" "$(own_watchdogs)"
check_eq "five users each run all the time" 100.00 "$(five_users)"

mark_events
perf_stat spin $WORK
check_within "plain perf stat counts" $WORK "$(count_of instructions)" $NEAR
check_ge "on zenpmu's counters" 4 "$(new_events id mode=own | wc -l)"
perf_stat -M branch_prediction spin $WORK
check_within "-M counts perf's own names" $((WORK / 5)) \
	"$(count_of ex_ret_brn)" $NEAR

check_mixed zenpmu/instructions/,instructions
check_mixed instructions,zenpmu/instructions/
check_mixed '{zenpmu/instructions/,instructions}'

mark_events
perf_record -F "$OFF_TICK_HZ" spin -r 30 7070k 3030k
check_eq "plain perf record samples on them" own "$(new_events mode | sort -u)"
perf_report symbol 2>/dev/null
check_within "and has the true profile" 70 "$(report_share hot_a)" \
	$((4 + 2 * KERNEL_PERCENT))
check "a branch stack is refused with the reason" wait_until 30 is_logged

end_adoption
check_eq "back at none, the watchdog has left" 0 "$(own_watchdogs)"
check_eq "and the hooks are out" off "$(book_value hooks cpu)"

# With no watchdog, this event would take the counters from the other.
set_sysctl kernel.nmi_watchdog 0
switch_adopt samples
mark_events
perf_stat -e zenpmu/instructions/,instructions spin 1M
check_eq "under samples, zenpmu's own events leave the counters to cpu" 0 \
	"$(new_events id | wc -l)"
finish
