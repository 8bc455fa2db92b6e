#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With no PMU, adopt=samples loads and makes plain perf record lossless
# runs: rig-only
# fresh: yes
# boot: --cpu stock
# matrix: 6.1/none latest/none
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/adopt.sh"

plan 10
skip_kernel_symbols
check "the module loads" load_module adopt=samples
check "it registers no PMU" test ! -e "$PMU"
check "and says so" dmesg_has 'zenpmu: .*no PMU is registered'

record_plain --call-graph dwarf
check_stall_is_whole "DWARF" 100 "$(perf evlist -i "$DATA" |
	grep -Eo '^(cpu|task)-clock')"
check "zenpmu verify finds it in the ledger" zenpmu verify "$DATA"
check_stall_is_lost "DWARF" 100 --call-graph dwarf
check "it unloads with its hooks in" unload_module
finish
