#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: What a full backlog cannot merge is dropped and counted
# runs: host-safe
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 20
set_param backlog_kb 16
run_checks stall_losses small_backlog
finish
