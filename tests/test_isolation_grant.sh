#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A process that has inherited RDPMC neither reads nor zeroes our counters
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

plan 8
set_file "$RDPMC_SETTING" 1
set_param counters auto
run_checks isolate_grant
finish
