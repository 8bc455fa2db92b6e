#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The debug kernel finds no fault under random operations
# runs: rig-only
# boot: --kernel debug --parallel --smp 4
# fresh: yes
# only: soak
# timeout: 3600
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/fuzz.sh"

fuzz 2 5000
