#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A ring that is full when it is found has a backlog for the next sample
# runs: rig-only
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 2
run_checks stall_mappings found_full
finish
