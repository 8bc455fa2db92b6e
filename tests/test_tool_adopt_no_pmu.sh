#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The zenpmu command adopts on a host with no PMU, and says what is left
# runs: rig-only
# fresh: yes
# boot: --cpu none
# only: all

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

need_tool
plan 10
tool adopt none
check_report "none loads nothing" 0 .loaded false
tool adopt samples
check_refusal "a module that is not installed" 3 "does not load"

teach_modprobe
doctor
check_match "doctor advises adoption" "sudo zenpmu adopt samples$" \
	"$(finding module cure)"
tool adopt samples
check_report "which loads the module" 0 '.loaded, .in_force, .hooks["cpu-clock"]' \
	"true samples on"
doctor
check_report "doctor then finds only that nothing counts" 1 \
	".adopt, ($FINDINGS | select(. != \"hypervisor:advice\"))" \
	"samples perf:advice count:problem"
check_match "and that only the clocks are adopted" "cpu-clock" \
	"$(finding adopt message)"
tool status
check_report "status works" 0 '.pmu, .counters, .adopt' "null 0 samples"
tool stat true
check_refusal "stat says why it does not" 3 "no PMU"
tool topdown true
check_refusal "so does topdown" 3 "no PMU"
tool adopt all
check_report "all can only act as samples" 1 \
	'.in_force, (.hindrance | test("no PMU"))' "samples true"
unload_module
finish
