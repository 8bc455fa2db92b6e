#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An ordinary user's backlogs are capped, and charged to a cgroup
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 9
set_sysctl kernel.perf_event_paranoid 2
run_checks stall_costs unprivileged_cap
finish
