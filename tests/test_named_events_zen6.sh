#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Zen 6, which shares its family with Zen 5, has its own events
# runs: rig-only
# boot: --kernel latest --cpu zen5 --model model=0x50
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/named.sh"

plan 3
check_named_events
finish
