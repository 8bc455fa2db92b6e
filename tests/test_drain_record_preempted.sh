#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A reader that has to give way to other tasks still gets the names
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/endings.sh"

# Replaying a ringful takes several milliseconds, and the CPU is wanted sooner.
plan 3
skip_kernel_symbols
background wake_often 0
background wake_often 1
job_instructions=20000000
record_ending zenpmu resumed -a -m 32 -c 20000 --period
read_script
check_file_is_whole
finish
