#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The limit on NMI time holds however a user asks for more
# runs: rig-only
. "$(dirname "$0")/lib/driver.sh"

plan 4
set_sysctl kernel.perf_event_paranoid 2
run_checks isolate_time budget
finish
