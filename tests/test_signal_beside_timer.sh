#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Overflow signals and a SIGPROF timer leave each other alone
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks sample_signals beside_timer
finish
