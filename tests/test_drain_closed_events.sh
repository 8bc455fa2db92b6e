#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The books of the last 1024 closed samplers can be read
# runs: rig-only
# variants: borrow
# fresh: yes
#
# In a shared boot, the long list would slow every later test down.
. "$(dirname "$0")/lib/driver.sh"

plan 3
load_module || bail "cannot load zenpmu"
run_checks stall_books closed_events
finish
