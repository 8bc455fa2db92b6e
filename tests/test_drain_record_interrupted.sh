#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: However perf record reads and writes, Ctrl-C in a stall loses nothing
# runs: rig-only
# only: all
# matrix: 6.1/borrow
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/endings.sh"

plan 27
skip_kernel_symbols
check_readers interrupted
diag "the same by --control's stop"
check_reader told_to_stop --control "fd:$control"
diag "no job exits, so the whole backlog waits for room"
alive_every=1
check_reader interrupted --threads
check_reader interrupted --aio
finish
