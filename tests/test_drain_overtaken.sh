#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: One side-band record is enough to hurry the backlog
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
set_param backlog_kb 512
run_checks stall_profile overtaken
finish
