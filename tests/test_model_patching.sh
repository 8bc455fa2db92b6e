#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Code can be patched while other vCPUs run it
# runs: rig-only
# fresh: yes
# boot: --parallel --smp 4
# only: all
. "$(dirname "$0")/lib/driver.sh"

plan 2
run_checks model_patching
finish
