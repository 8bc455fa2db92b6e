#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_kernel_selftests.sh
# runs: rig-only
. "$(dirname "$0")/../lib/driver.sh"
. "$(dirname "$0")/../lib/adopt.sh"

plan 4
adopt all
mark_events
check "remove_on_exec passes" ./remove_on_exec
check_eq "on zenpmu's counters" own "$(used_events mode | sort -u)"
check_eq "and none was left to cpu" 0 "$(ledger_delta unserved)"
# This one has breakpoints, which must fare as they do without the module.
check "sigtrap_threads passes" ./sigtrap_threads
finish
