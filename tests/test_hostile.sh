#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Counts and samples are right under random faults of the hardware
# runs: rig-only
# fresh: yes
# also: legacy zen2
# matrix: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/hostile.sh"

hostile_campaign 24
