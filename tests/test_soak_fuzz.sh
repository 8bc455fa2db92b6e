#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A million random operations do no harm
# runs: rig-only
# boot: --parallel --smp 4
# fresh: yes
# only: soak
# timeout: 3600
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/fuzz.sh"

fuzz 40 25000
