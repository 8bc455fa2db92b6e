#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With counters=borrow, no user of cpu sees EBUSY
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 6
own_counters
run_checks borrow_changes never_busy
finish
