#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Both equations hold against the model's tally and the ring
# runs: rig-only
# also: 6.1 latest zen2
. "$(dirname "$0")/lib/driver.sh"

plan 20
set_param backlog_kb 64
run_checks stall_books equations
finish
