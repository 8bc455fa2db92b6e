#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A pinned event runs all the time or goes to the error state
# runs: host-safe
# also: 6.1 latest legacy
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks count_contention pinned_beside_flexible too_many_pinned
finish
