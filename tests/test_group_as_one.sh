#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A group is scheduled, read and controlled as one
# runs: host-safe
# also: 6.1 latest zen2 legacy 6.1/borrow latest/borrow
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 13
run_checks count_groups together all_or_nothing orphan
finish
