#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With adopt=samples, IBS and branch stacks come through a stall whole
# runs: rig-only
# boot: --ibs
# only: all
# matrix: 6.1 latest
# timeout: 400
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"
. "$(dirname "$0")/lib/known.sh"

# compare NAME TRUTH MEASURE: three checks of the last record_thrice.
compare() {
	local prompt alone

	prompt=$(DATA=$TMP/prompt.data "$3") alone=$(DATA=$TMP/alone.data "$3")
	diag "$1: $prompt with no stall, $("$3") adopted, $alone alone"
	check_within "$1 is right with no stall" "$2" "$prompt" 3
	check_within "and agrees with that after one" "$prompt" "$("$3")" 3
	check "which on mainline alone it does not" \
		awk "BEGIN { exit !(($prompt - $alone) ^ 2 > 10 ^ 2) }"
}

# record_thrice COMMAND [OPTION]...
record_thrice() {
	switch_adopt none
	DATA=$TMP/prompt.data record_known prompt "$@" -m 1024
	DATA=$TMP/alone.data record_known stall "$@" -m "$PAGES"
	switch_adopt samples
	record_known stall "$@" -m "$PAGES"
	check_known_is_whole
}

plan 24
skip_kernel_symbols
adopt samples
run_checks sample_precise adopted

record_thrice mem
compare "perf mem report" 70 share_of_memory
compare "perf annotate" 19.6 share_of_loads
record_thrice c2c
compare "perf c2c" 70 share_of_c2c
# On Linux 6.1 the default event would go to IBS, and get no branches.
record_thrice record -b -e cycles
compare "perf report -b" 70 share_of_branches
finish
