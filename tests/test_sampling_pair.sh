#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An event that takes a pair of counters can sample
# runs: rig-only
# also: 6.1 latest zen2 zen5 hygon
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 3
run_checks sample_periods pair
finish
