#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: max_sample_rate caps the samples, but not their weight
# runs: rig-only
# also: 6.1 latest zen2
. "$(dirname "$0")/lib/driver.sh"

plan 16
set_param max_sample_rate $((100000 / KERNEL_COST))
run_checks sample_limits period_of_one below_limits
set_param max_sample_rate 1000
run_checks sample_limits period_of_one below_limits
finish
