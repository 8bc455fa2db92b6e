#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Under any schedule of the reader, a recording is no worse than on cpu
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 5
# The program changes it for each schedule.
set_param backlog_kb 8192
run_checks stall_schedules 30
finish
