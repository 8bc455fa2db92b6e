#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An unfinished period outlasts switches and evictions
# runs: host-safe
# also: 6.1 latest zen2 legacy
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 5
run_checks sample_periods switches migrations pauses evictions
finish
