#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_race_windows.sh
# runs: rig-only
. "$(dirname "$0")/../lib/driver.sh"

# Before zenpmu, so that its hotplug callback comes between zenpmu's and perf's.
insmod hold.ko || bail "cannot load hold.ko"
plan 15
set_param counters auto
run_checks race_windows
finish
