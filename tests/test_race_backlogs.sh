#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A backlog's hurry does not carry over to the next
# runs: rig-only
. "$(dirname "$0")/lib/driver.sh"

plan 5
run_checks race_backlogs
finish
