#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Changing counters or the watchdog harms no open event
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 21
own_counters
run_checks borrow_changes changes unstarted_period
finish
