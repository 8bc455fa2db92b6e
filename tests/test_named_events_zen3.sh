#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Zen 3, which shares its family with Zen 4, has its own events
# runs: rig-only
# boot: --cpu zen2 --model family=0x19 --model model=1
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/named.sh"

plan 3
check_named_events
finish
