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
