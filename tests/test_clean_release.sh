#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The registers are clean after the last event
# runs: rig-only
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

registers_are_clean() {
	local dirty

	dirty=$(dirty_registers 0 1) || return
	echo "$dirty"
	[[ -z $dirty ]]
}

plan 6
own_counters
modprobe msr || bail "cannot load msr"
hold_event zenpmu
check_fails "an event programs a register" control registers_are_clean

check_eq "a sampler runs beside it" counts "$(try_event zenpmu sampling)"
# On both CPUs, a pair and a counter that has set its overflow bit.
check "so does perf stat" perf_stat -a \
	-e zenpmu/event=3,umask=1/,zenpmu/cycles/ model jump $(((1 << 48) - 1))
stop "$holder"
check "the driver lets go" live_settles
check "no control value or status bit is left" registers_are_clean

before=$(register_accesses)
nap 5
check_eq "no register is touched afterwards" "$before" "$(register_accesses)"
finish
