#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Under many more schedules, a recording is no worse than on cpu
# runs: rig-only
# only: soak
# timeout: 1200
. "$(dirname "$0")/lib/driver.sh"

plan 5
set_param backlog_kb 8192
run_checks stall_schedules 400
finish
