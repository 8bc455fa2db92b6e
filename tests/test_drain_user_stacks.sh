#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A queued sample keeps its registers and its stack
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 7
run_checks stall_fields user_stacks
finish
