#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Replayed and new samples stay in order on parallel CPUs
# runs: rig-only
# variants: borrow
# boot: --parallel --smp 4
. "$(dirname "$0")/lib/driver.sh"

plan 20
run_checks stall_replay replay
finish
