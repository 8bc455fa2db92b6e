#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An ordinary user sees no kernel address, and nothing of another task
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 10
set_sysctl kernel.perf_event_paranoid 2
run_checks isolate_samples 4
run_checks isolate_counts
finish
