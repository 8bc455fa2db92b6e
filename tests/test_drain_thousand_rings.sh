#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A reader that sleeps for a thousand rings gets the true profile
# runs: rig-only
# matrix: borrow
# only: all
# timeout: 400
. "$(dirname "$0")/lib/driver.sh"

plan 13
run_checks stall_profile thousand_rings
finish
