#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Rings are unmapped, moved and overwritten while samples queue
# runs: rig-only
# boot: --parallel --smp 4
# matrix: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks stall_mappings churn
finish
