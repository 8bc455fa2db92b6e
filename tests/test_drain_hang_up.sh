#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: When the task exits, its backlog fits into the room that is left
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 12
run_checks stall_profile hang_up
finish
