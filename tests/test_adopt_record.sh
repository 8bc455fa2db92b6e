#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With adopt=samples, plain perf record comes through a stall whole
# runs: rig-only
# also: 6.1 latest
# variants: throttle
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/adopt.sh"

# The model has 80 cycles for 100 instructions.
plan 6
skip_kernel_symbols
adopt samples
record_plain --call-graph dwarf
check_stall_is_whole "DWARF" 80 cpu
check "zenpmu verify finds it in the ledger" zenpmu verify "$DATA"
check_stall_is_lost "DWARF" 80 --call-graph dwarf
finish
