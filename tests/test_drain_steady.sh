#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The steady term drops samples rather than merge them
# runs: host-safe
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 7
check_eq "steady is bit 0 of config1" config1:0 "$(<"$PMU/format/steady")"
set_param backlog_kb 16
run_checks stall_losses steady
finish
