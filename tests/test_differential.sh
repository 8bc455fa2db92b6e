#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Random events give the same errnos, counts and samples as on cpu
# runs: rig-only
# also: 6.1 latest zen2
. "$(dirname "$0")/lib/driver.sh"

plan 20
set_param adopt none
set_param counters auto
run_checks differential 30
finish
