#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Unmapping the ring frees the backlog
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 1
run_checks stall_costs freed_at_unmap
finish
