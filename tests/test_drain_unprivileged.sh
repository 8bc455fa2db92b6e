#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An ordinary user's queued samples show no kernel address
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
set_sysctl kernel.perf_event_paranoid 2
run_checks stall_fields unprivileged
finish
