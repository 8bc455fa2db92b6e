#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Moving a ring with mremap loses nothing
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks stall_mappings move
finish
