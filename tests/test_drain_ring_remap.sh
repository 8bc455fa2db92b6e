#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Unmapping a ring drops its backlog, and a new ring starts afresh
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks stall_mappings remap
finish
