#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A sample can carry the counts of its whole group
# runs: host-safe
# also: 6.1 latest zen2
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks sample_groups reads
finish
