#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Samples without weights are replayed one by one, as they were taken
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 26
run_checks stall_replay replay beside_cpu
run_checks stall_fields behind_lost_record
finish
