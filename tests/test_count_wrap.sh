#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A count runs on across the counter's 48-bit wrap
# runs: rig-only
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"

plan 5
modprobe msr || bail "cannot load msr"
run_checks count_wrap
finish
