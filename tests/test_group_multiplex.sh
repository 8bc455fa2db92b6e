#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Groups that do not fit together take turns, with true times
# runs: host-safe
# also: 6.1 latest zen2 legacy 6.1/borrow latest/borrow
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 12
run_checks count_contention multiplex
finish
