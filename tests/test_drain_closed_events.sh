#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A closed sampler's figures last until 1024 more have been opened
# runs: rig-only
# variants: borrow
# fresh: yes
#
# In a shared boot, the long list would slow every later test down.
. "$(dirname "$0")/lib/driver.sh"

plan 5
load_module || bail "cannot load zenpmu"
run_checks stall_books closed_events
finish
