#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The module does not load where the counters' registers are missing
# runs: rig-only
# fresh: yes
# boot: --cpu none
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 2
check_load_refused 'register|counter'
finish
