#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The same under random faults of the hardware, for long
# runs: rig-only
# fresh: yes
# only: soak
# also: 6.1/zen2 latest/zen5 legacy hygon
# timeout: 1800
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/hostile.sh"

hostile_campaign 400
