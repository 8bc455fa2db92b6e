#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu holds the counters from its first event to its last
# runs: host-safe
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 7
own_counters
check_eq "cpu counts while zenpmu has no event" counts "$(try_event cpu cpu)"

hold_event zenpmu cpu
first=$holder
check_ge "the first event reserves the counters" 1 "$(live reserved)"
check_eq "cpu is refused meanwhile" EBUSY "$(try_event cpu cpu)"

hold_event zenpmu task
stop "$first"
check_eq "and still when only a later event is left" EBUSY \
	"$(try_event cpu cpu)"

stop "$holder"
check_eq "cpu counts straight after the last" counts "$(try_event cpu cpu)"
check_eq "and zenpmu straight after cpu" counts "$(try_event zenpmu cpu)"
check_eq "cpu samples after zenpmu" counts "$(try_event cpu sampling)"
finish
