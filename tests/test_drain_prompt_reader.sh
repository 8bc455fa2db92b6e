#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The drain does nothing while the reader keeps up
# runs: host-safe
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 14
run_checks stall_costs prompt_reader back_to_idle
finish
