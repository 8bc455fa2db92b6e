#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: NMIs get a bounded share of the CPU's time
# runs: rig-only
# also: 6.1 latest zen2
. "$(dirname "$0")/lib/driver.sh"

plan 9
set_param max_sample_rate 1000000
run_checks sample_limits costly_samples feedback
finish
