#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Mainline's drivers find the model's IBS and branch stack, and read them right
# runs: rig-only
# boot: --ibs
# also: latest
# matrix: 6.1
. "$(dirname "$0")/lib/driver.sh"

plan 11
check_match "IBS is probed" "AMD IBS detected \(0x00000bff\)" "$(dmesg)"
check_match "and the branch stack" "16-deep LBR" "$(dmesg)"
run_checks sample_precise model_op model_fetch
run_checks sample_branches model
check_eq "zenpmu had no part in it" 0 "$(ledger_delta accepted)"
finish
