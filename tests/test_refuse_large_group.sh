#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A group that can never fit is refused at open
# runs: host-safe
# also: 6.1 latest legacy
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks refusals large_groups
finish
