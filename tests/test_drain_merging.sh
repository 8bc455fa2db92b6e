#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A full backlog merges its samples, and the profile stays true
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 26
set_param backlog_kb 64
run_checks stall_profile merging fine_again
finish
