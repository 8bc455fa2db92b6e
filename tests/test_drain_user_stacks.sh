#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A queued sample keeps its registers, and its omitted stack is counted
# runs: host-safe
# also: latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

kernel_at_least 6.12 || skip_all "Linux 6.1 cannot replay such samples"
plan 7
run_checks stall_fields user_stacks
finish
