#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The module unloads once its events are gone, however they went
# runs: rig-only
# fresh: yes
# also: 6.1 latest
#
# Until the last step every event belongs to a CPU, because Linux 6.1 keeps
# pointers to the PMU of a task's event for as long as the task lives.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

SECOND_CPU=/sys/devices/system/cpu/cpu1/online

kill_perf_record() {
	background spin -r 0 1M
	background perf record -o "$DATA" -B -N --no-bpf-event --synth=no -q \
		-a -c 1000000 -e zenpmu/cycles/
	check "perf record samples" wait_until 20 at_least 10 ledger emitted
	check_fails "the module stays while an event is open" "in use" \
		rmmod zenpmu
	stop $! KILL
	check_eq "cpu counts straight after a kill -9" counts \
		"$(try_event cpu cpu)"
	check "the driver holds nothing" live_settles
	check "and the ledger balances" books_balance
}

unload_with_cpu_offline() {
	set_file "$SECOND_CPU" 0
	check "it unloads with a CPU offline" unload_module
}

# Setting the interval starts the core's rotation timer on every CPU.
unload_with_timer_queued() {
	local queued

	echo 60000 >/sys/bus/event_source/devices/zenpmu/perf_event_mux_interval_ms
	queued=$(grep -c perf_mux_hrtimer_handler /proc/timer_list)
	check "the module unloads" unload_module
	# On 6.1 they are the cpu driver's, and stay.
	has_shared_context || ((queued -= $(nproc)))
	check_eq "and leaves no rotation timer of its own" "$queued" \
		"$(grep -c perf_mux_hrtimer_handler /proc/timer_list)"
}

plan 12
skip_kernel_symbols
load_module || bail "cannot load zenpmu"
scoped kill_perf_record
unload_with_timer_queued

load_module || bail "cannot load zenpmu again"
check_eq "a second load counts" "counts counts" \
	"$(try_event zenpmu cpu sampling)"
scoped unload_with_cpu_offline
check_eq "cpu samples afterwards" counts "$(try_event cpu sampling)"

load_module || bail "cannot load zenpmu again"
check_eq "a task's event counts" counts "$(try_event zenpmu task)"
if ! has_shared_context; then
	check "the module unloads after it" unload_module
else
	check_fails "which pins the module here" "in use" unload_module
fi
finish
