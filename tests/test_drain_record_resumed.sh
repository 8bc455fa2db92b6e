#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: However perf record -a reads and writes, it goes on whole after a stall
# runs: rig-only
# only: all
# matrix: 6.1
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/endings.sh"

plan 21
skip_kernel_symbols
check_readers resumed -a
diag "a task's events are disabled as the stall ends"
check_reader resumed --control "fd:$control"
finish
