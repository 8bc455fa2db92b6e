#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Event 0x003 takes a pair of counters, and leaves both clean
# runs: rig-only
# also: 6.1 latest zen2 zen5 hygon legacy
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 12
run_checks count_pairs
finish
