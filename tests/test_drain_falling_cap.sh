#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A backlog whose cap falls in mid-stall shrinks, and drops nothing
# runs: rig-only
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks stall_costs falling_cap
finish
