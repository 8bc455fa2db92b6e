#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Counts survive a suspend, which wipes the registers
# runs: rig-only
# also: 6.1 latest zen2
. "$(dirname "$0")/lib/driver.sh"

plan 8
run_checks count_power suspend_in_use
check "the machine was in S3" dmesg_has 'Waking up from system sleep state S3'
finish
