#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Queued samples outlast their CPU going offline
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 16
at_exit put_back /sys/devices/system/cpu/cpu1/online 1
run_checks stall_power hotplug
finish
