#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: However perf record reads and writes, its workload may exit in a stall
# runs: rig-only
# only: all
# matrix: latest/borrow
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/endings.sh"

plan 18
skip_kernel_symbols
check_readers exited
finish
