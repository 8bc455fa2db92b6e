#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: What was reported as lost does not enter the ring during the close
# runs: rig-only
# boot: --parallel --smp 4
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

plan 1
run_checks stall_losses closing
finish
