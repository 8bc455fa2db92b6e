#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The module loads on another vendor's CPU only to adopt
# runs: rig-only
# fresh: yes
# boot: --model vendor=GenuineIntel --model family=6 --model model=0x55
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"
. "$(dirname "$0")/lib/stall.sh"
. "$(dirname "$0")/lib/adopt.sh"

plan 7
check_load_refused AMD

check "with adopt=samples it loads" load_module adopt=samples
skip_kernel_symbols
job_instructions=20000000
record_plain -m 8 -F 20000 -e cpu-clock
check_stall_is_whole cpu-clock 100 cpu-clock
finish
