#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A replayed sample equals a prompt one, field for field
# runs: rig-only
# also: 6.1 latest
# matrix: 6.1/borrow latest/borrow
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 5
run_checks stall_whole 32
finish
