#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The cap on a user's backlogs holds however it is approached
# runs: rig-only
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 8
set_sysctl kernel.perf_event_paranoid 2
run_checks isolate_memory
finish
