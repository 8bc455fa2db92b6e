#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Nonsense in a ring's control page hurts no other ring
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks stall_mappings nonsense
finish
