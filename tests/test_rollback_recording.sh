#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A recording whose group first fails to start is complete
# runs: rig-only
# matrix: 6.1 latest
# timeout: 400
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

group_is_open() {
	leader=$(event_ids state=open sampling=1) &&
		[[ $(group_field "$leader" members) == *,* &&
		$(group_field "$leader" state) != off ]]
}

line_of() {
	grep -n -m 1 -- "$1" "$SAMPLES" | cut -d : -f 1
}

plan 5
start_stopped -c 0 -r 0 1M
worker=$!
background perf_record --per-thread -p "$worker" \
	-e '{zenpmu/instructions,period=1000000/,zenpmu/cycles,period=0/}'
recorder=$!
wait_until 30 group_is_open || bail "perf did not open its group"

knob_set fail_start_after "$leader" 1
kill -CONT "$worker"
check "the group fails to start, more than once" \
	knob_wait fail_start_after "$leader" 3
check_eq "it takes no sample meanwhile" 0 "$(ledger_delta accepted)"
knob_set fail_start_after "$leader" 0
check "it samples once the fault is lifted" \
	wait_until 5 at_least 20 ledger_delta emitted
stop "$worker"
wait "$recorder"

list_samples event --show-mmap-events
check_eq "the file holds every sample" "$(ledger_delta accepted)" \
	"$(samples_with instructions)"
check_range "the kernel's map precedes the first" 1 "$(line_of instructions)" \
	"$(line_of 'PERF_RECORD_MMAP.*kernel.kallsyms')"
finish
