#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The unload waits for a software event that a group has left on our PMU
# runs: rig-only
# fresh: yes
# also: latest
# only: all
. "$(dirname "$0")/lib/driver.sh"

# check_unload task|cpu|exited: two checks.
check_unload() {
	local holder

	load_module || bail "cannot load zenpmu"
	background half_group "$1"
	holder=$!
	wait_until 5 is_stopped "$holder" || bail "half_group has failed"
	dmesg_mark
	background unload_module
	check "$1: the unload says that it waits" \
		wait_until 5 dmesg_has 'software event .* is still open'
	# This switch would go through the PMU that has been freed.
	kill -s CONT "$holder"
	nap 0.1
	stop "$holder" KILL
	check "$1: and goes on once the event is closed" wait $!
}

plan 6
check_unload task
check_unload cpu
check_unload exited
finish
