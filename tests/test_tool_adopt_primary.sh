#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu adopt and doctor say that primary mode needs no adoption
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events
# module: primary=1

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

need_tool
plan 2
tool adopt all
check_refusal "adopt gives the reason" 3 "primary mode"
doctor
check_report "doctor does not advise it" 0 ".adopt, .mode, ($FINDINGS)" \
	"none own perf:advice"
finish
