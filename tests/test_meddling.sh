#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A foreign write, a switch of SVM or a failing PMU is noticed and said
# runs: rig-only
# also: latest
# matrix: 6.1 zen2
. "$(dirname "$0")/lib/driver.sh"

plan 35
at_exit model set dead=no
set_file "$RDPMC_SETTING" 1
modprobe msr allow_writes=on || bail "cannot load msr"
run_checks meddling
finish
