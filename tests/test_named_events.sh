#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Each generation lists its own events, and each counts what it says
# runs: rig-only
# also: 6.1 latest legacy zen2 zen5 hygon
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/named.sh"

plan 3
check_named_events
finish
