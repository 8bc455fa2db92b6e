#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Queued call chains obey the event's options
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 8
run_checks stall_fields chain_options
finish
