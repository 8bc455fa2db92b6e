#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The vCPUs' turns can be kept short
# runs: rig-only
# only: all
. "$(dirname "$0")/lib/driver.sh"

plan 2
run_checks model_turns
finish
