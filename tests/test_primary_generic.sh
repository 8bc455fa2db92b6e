#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Primary mode serves perf's generic hardware and cache events
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events --cpu zen4
# module: primary=1
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

plan 8
check_eq "the PMU is cpu, with the raw type" 4 "$(<"${PMU%/*}/cpu/type")"
check "and has no second name" test ! -e "$PMU"
run_checks generic_events
finish
