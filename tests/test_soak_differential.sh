#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Thousands of random event sets fare on zenpmu as they do on cpu
# runs: rig-only
# only: soak
# also: 6.1 latest zen2
# timeout: 3000
. "$(dirname "$0")/lib/driver.sh"

plan 20
set_param adopt none
set_param counters auto
run_checks differential "${ZENPMU_TRIALS:-2000}"
finish
