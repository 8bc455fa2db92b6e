#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Random operations do no harm on any kernel
# runs: rig-only
# boot: --parallel --smp 4
# fresh: yes
# only: soak
# also: 6.1 latest
# timeout: 1200
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/fuzz.sh"

fuzz 2 16000
