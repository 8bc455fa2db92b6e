#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Sampling groups that take turns lose nothing
# runs: rig-only
# also: 6.1 latest zen2 legacy
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
interval=$PMU/perf_event_mux_interval_ms
! in_variant borrow || interval=${PMU%/*}/cpu/perf_event_mux_interval_ms
# Linux 6.1 shows 0 for its default of one tick, and does not take 0 back.
[[ $(<"$interval") != 0 ]] || put "$interval" 4
set_file "$interval" 5
run_checks sample_delivery rotation
finish
