# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# For tests of adoption. They set the parameter and move the watchdog by hand,
# so that a fault of the zenpmu command does not show as the driver's.

WATCHDOG=/proc/sys/kernel/nmi_watchdog

# switch_adopt SETTING: and restart the watchdog, if it is on.
switch_adopt() {
	put "$PARAMETERS/adopt" "$1" || bail "cannot set adopt=$1"
	[[ $(<"$WATCHDOG") == 1 ]] || return 0
	put "$WATCHDOG" 0
	# A worker may let go of a closed event a little later.
	wait_until 5 prints 0 live reserved
	put "$WATCHDOG" 1
}

# The second write takes out the hooks, which stay while zenpmu has the counters.
end_adoption() {
	module_loaded || return 0
	switch_adopt none
	wait_until 5 prints 0 live reserved
	put "$PARAMETERS/adopt" none
}

# adopt SETTING: on a default host, which has the watchdog on. Undone at the end.
adopt() {
	set_file "$WATCHDOG" 1
	at_exit end_adoption
	switch_adopt "$1"
}

# own_watchdogs: on how many CPUs the watchdog runs on zenpmu's counters.
own_watchdogs() {
	event_ids state=open mode=own kernel=1 pid=-1 | wc -l
}

# mark_events: new_events starts here.
mark_events() {
	events_mark=$(event_ids | tail -n 1)
}

# new_events KEY [KEY=VALUE]...: KEY of the events that have been opened since.
new_events() {
	local id

	for id in $(event_ids "${@:2}"); do
		((id <= ${events_mark:-0})) || event_field "$id" "$1"
	done
}

# used_events KEY: the same, without those that perf opened only to probe.
used_events() {
	local id

	for id in $(new_events id); do
		[[ $(event_field "$id" accepted) == 0 ]] || event_field "$id" "$1"
	done
}

# record_plain [RECORD_OPTION]...: perf record of stalled_jobs, which stops it.
# This and the rest need stall.sh.
#
# A workload that ends with the stall leaves the merged samples a quarter of each
# ring. That is fifty DWARF stacks in all, of two points each, which is too few to
# judge shares by. So with those the stall ends in mid-run.
record_plain() {
	local lives_on=()

	[[ $* != *dwarf* ]] || lives_on=(-l)
	[[ $(param adopt) == all ]] || live_settles 5
	ledger_mark
	mark_events
	# shellcheck disable=SC2154 # stall.sh has them
	perf_record "$@" -- \
		stalled_jobs "${lives_on[@]}" "$jobs" "$job_instructions" ||
		bail "perf record failed"
}

# read_plain RATE: read_script, for an event with that count for 100 instructions.
read_plain() {
	local job_instructions=$((job_instructions * $1 / 100))

	read_script
}

# check_stall_is_whole NAME RATE PMU: four checks of the last record_plain.
# shellcheck disable=SC2154 # stall.sh has them
check_stall_is_whole() {
	read_plain "$2"
	check_eq "$1: its samplers are adopted, and $3 runs them" "adopt $3" \
		"$(used_events mode | sort -u) $(used_events pmu | sort -u | xargs)"
	check_eq "$1: nothing is lost, and the file has all that was emitted" \
		"0 0 $(ledger_delta period_emitted)" \
		"$(recorded_losses) $(ledger_delta dropped) ${figure[weight]}"
	# The event also counts the handling of its own samples.
	check_range "$1: the jobs' weight is there, under their names" \
		$((96 - KERNEL_PERCENT)) $((106 + 3 * KERNEL_COST)) "${figure[named]}"
	check_le "$1: each function is within 3 points of its share" \
		3 "${figure[function_error]}"
}

# check_stall_is_lost NAME RATE RECORD_OPTION...: one check, under adopt=none.
check_stall_is_lost() {
	switch_adopt none
	record_plain "${@:3}"
	read_plain "$2"
	# On the debug kernel, starting the first job may fill a ring.
	check_range "$1: without adoption, more than half is lost" \
		"0.$((KERNEL_COST == 1))" 50 "${figure[named]}"
	switch_adopt samples
}
