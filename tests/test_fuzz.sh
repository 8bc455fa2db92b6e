#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A few thousand random operations do no harm
# runs: rig-only
# boot: --parallel --smp 4
# fresh: yes
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/fuzz.sh"

fuzz 1 4000
