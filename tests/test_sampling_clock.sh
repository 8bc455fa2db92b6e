#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Direct and queued samples use the event's own clock
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 2
run_checks sample_identity own_clock
finish
