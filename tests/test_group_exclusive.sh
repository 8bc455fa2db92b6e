#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An exclusive event runs alone, even where it could share a counter
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 3
run_checks count_contention exclusive_event
finish
