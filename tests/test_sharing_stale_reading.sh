#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: No reading is reused after a switch that leaves the PMU disabled
# runs: rig-only
# fresh: yes
# also: latest
#
# The core's count of disables stays wrong until the PMU is registered anew.
. "$(dirname "$0")/lib/driver.sh"

! has_shared_context || skip_all "the core tells only cpu where a switch begins"
plan 6
for scenario in no_room not_alone at_limit; do
	reload_module counters=own || bail "cannot load zenpmu"
	run_checks count_readings "$scenario"
done
finish
