#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -a --call-graph dwarf loses nothing while it is stopped
# runs: rig-only
# variants: borrow throttle
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

plan 8
skip_kernel_symbols
check_stalled_record -a --call-graph dwarf
finish
