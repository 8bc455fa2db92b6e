#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A reader that sleeps for ten rings gets the true profile
# runs: host-safe
# also: 6.1 latest zen2 6.1/borrow latest/borrow
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"

plan 24
run_checks stall_profile ten_rings
finish
