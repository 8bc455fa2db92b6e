#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A sampling leader and a counting sibling share a CPU
# runs: host-safe
# also: 6.1 latest zen2 legacy zen5 hygon
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"

plan 7
run_checks sample_groups cpu_wide
finish
