#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Groups that change places share one reading, and lose nothing between
# runs: rig-only
# module: test_knobs=0
# also: latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

! has_shared_context || skip_all "the core tells only cpu where a switch begins"
plan 6
own_counters
run_checks count_readings cgroup_switch equal_groups parts no_gap software_leader \
	wider_group
finish
