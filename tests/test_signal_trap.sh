#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With sigtrap, each overflow sends SIGTRAP
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 8
run_checks sample_traps periods exits
at_exit model set skid_jitter=0
model set skid_jitter=3000
run_checks sample_traps skid exits
finish
