#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The module does not load on another vendor's CPU
# runs: rig-only
# fresh: yes
# boot: --model vendor=GenuineIntel --model family=6 --model model=0x55
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 2
check_load_refused AMD
finish
