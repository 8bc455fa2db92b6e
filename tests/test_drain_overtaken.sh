#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A backlog that another record has overtaken comes in time
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 11
run_checks stall_profile lone_record passed_over signalled
finish
