#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Skid puts no kernel address into a user-only profile
# runs: rig-only
# also: 6.1 latest zen2
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks sample_nmis skid
finish
