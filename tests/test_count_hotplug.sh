#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Counting goes on around a CPU that leaves and comes back
# runs: rig-only
# also: 6.1 latest zen2
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 8
at_exit put_back /sys/devices/system/cpu/cpu1/online 1
run_checks count_power offline_in_use online_in_use join_after_offline
finish
