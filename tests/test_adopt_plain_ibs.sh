#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Where there is IBS, plain perf record goes there, and through a stall whole
# runs: rig-only
# boot: --ibs
# only: all
# matrix: 6.1 latest
# timeout: 400
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/adopt.sh"
. "$(dirname "$0")/lib/known.sh"

# The IBS of Linux 6.1 cannot follow a task, so perf goes there only with -a.
options=()
! has_shared_context || options=(-a)

plan 11
skip_kernel_symbols
adopt samples
for setting in samples all; do
	switch_adopt $setting
	record_plain "${options[@]}" --call-graph dwarf
	check_stall_is_whole "adopt=$setting" 80 ibs_op
done

# Ten default rings of the smallest samples that a precise event has.
PERIOD=16000 INSTRUCTIONS=2000000000 record_known stall record -e cycles:p -P
check_ge "cycles:p stalls for ten default rings" $((10 * 512 * 1024)) \
	"$(book_select events stall_bytes pmu=ibs_op | sort -n | tail -n 1)"
check_known_is_whole
check_within "and its samples have the true shares" 70 "$(share_of_samples)" 3
finish
