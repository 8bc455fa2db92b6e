#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: primary=1 is refused where the cpu driver is present
# runs: rig-only
# fresh: yes
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 5
check_fails "the load fails with EBUSY" "resource busy" load_module primary=1
check_one_line "one line gives the remedy" \
	"cpu driver is present.*initcall_blacklist=init_hw_perf_events"
check_eq "cpu is unharmed" "counts counts" "$(try_event cpu task sampling)"
check "a plain load works afterwards" load_module
check_eq "and counts" counts "$(try_event zenpmu cpu)"
finish
