#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An overflow is delivered if the event stops before its NMI
# runs: rig-only
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks sample_nmis pending
finish
