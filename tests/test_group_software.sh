#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Software events join and lead a group without taking a counter
# runs: host-safe
# also: 6.1 latest legacy
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks count_groups software_sibling software_leader
finish
