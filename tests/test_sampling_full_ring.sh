#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Samples that cannot be queued are counted when they drop
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 8
run_checks stall_losses inherit_stat
set_param backlog_kb 0
run_checks sample_groups full_ring
finish
