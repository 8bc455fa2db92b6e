#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A status bit that an earlier user left holds back no NMI
# runs: rig-only
. "$(dirname "$0")/lib/driver.sh"

plan 1
run_checks sample_nmis stale_status
finish
