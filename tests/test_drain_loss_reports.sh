#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Every reader is told of what it has lost, or left in the ring
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 7
run_checks stall_losses leaves_early
set_param backlog_kb 16
run_checks stall_losses lost_records
finish
