#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A backlog exists only during a stall, and stays within backlog_kb
# runs: host-safe
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks stall_costs backlog_memory
set_param backlog_kb 100
run_checks stall_costs backlog_memory
finish
