#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -a -g -m 8 loses nothing while it is stopped
# runs: rig-only
# also: 6.1 latest
# variants: borrow throttle
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

plan 8
skip_kernel_symbols
check_stalled_record -a -g -m 8
finish
