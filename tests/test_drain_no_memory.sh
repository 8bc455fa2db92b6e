#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With no memory to be had, a few overflows are carried and the rest reported
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 5
run_checks stall_costs no_memory
finish
