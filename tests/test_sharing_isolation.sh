#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: What one user does to an event never shows in another's count
# runs: host-safe
# also: 6.1 latest zen2
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 9
run_checks count_sharing bystander late_start
finish
