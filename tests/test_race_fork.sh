#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A fork that is under way as zenpmu takes the counters hands on no RDPMC
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

plan 3
set_file "$RDPMC_SETTING" 1
set_param counters auto
run_checks race_fork
finish
