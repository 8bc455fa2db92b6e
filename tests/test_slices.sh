#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Slices vary in length, and the books hold their statistics
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

plan 11
run_checks count_slices
finish
