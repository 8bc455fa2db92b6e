#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A precise zenpmu event goes to IBS, and gets the drain
# runs: rig-only
# boot: --ibs
# also: latest
# matrix: 6.1
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"
. "$(dirname "$0")/lib/known.sh"

plan 18
skip_kernel_symbols
check_eq "sysfs says so" 2 "$(<"$PMU/caps/max_precise")"
run_checks sample_precise by_name beside_own refusals
check "dmesg says why an event is refused" \
	dmesg_has 'precise event is refused, because IBS samples only cycles'

mark_events
record_known stall record -m "$PAGES" -e zenpmu/cycles/p
check_eq "perf's zenpmu/cycles/p is run by IBS" ibs_op "$(used_events pmu | sort -u)"
check_known_is_whole
check_within "with the true profile" 70 "$(share_of_samples)" 3
finish
