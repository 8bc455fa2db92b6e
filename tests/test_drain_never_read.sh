#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: What the reader never comes back for is counted
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 8
run_checks stall_losses never_back
finish
