#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The module does not load on an AMD CPU from before Zen
# runs: rig-only
# fresh: yes
# boot: --cpu zen2 --model family=0x15 --model model=2
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 2
check_load_refused 'Zen|family'
finish
