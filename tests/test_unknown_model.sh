#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An unknown Zen model counts raw events and withholds doubtful names
# runs: rig-only
# boot: --cpu zen5 --model family=0x1b
# only: all
#
# It is of a future family: the kernel warns of a strange model in a known one.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/named.sh"

plan 4
check_named_events
# Loads, back-end slots and FLOPs, none of which has a name here.
run_checks count_rates 0x129 0x100001ea0 0xf03
finish
