#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: No choice of fields or skid shows a user the kernel or another task
# runs: rig-only
# only: soak
# also: 6.1 latest zen2
# variants: borrow
# timeout: 900
. "$(dirname "$0")/lib/driver.sh"

plan 5
set_sysctl kernel.perf_event_paranoid 2
run_checks isolate_samples "${ZENPMU_ROUNDS:-100}"
finish
