#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Without a cpu driver, counters=borrow is refused with the reason
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events
# fresh: yes
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"
. "$(dirname "$0")/lib/tool.sh"

need_tool
plan 4
load_module counters=borrow || bail "cannot load zenpmu"
check_eq "an open fails" EBUSY "$(try_event zenpmu cpu)"
check_one_line "one line gives the remedy" "no cpu driver.*counters=auto"
capture env PATH=/nonexistent "$(type -P zenpmu)" doctor --json
check_match "doctor says the same" "no cpu driver to borrow from" \
	"$(report '.checks[] | select(.name == "mode")')"
set_param counters auto
check_eq "and the remedy works" counts "$(try_event zenpmu cpu)"
finish
