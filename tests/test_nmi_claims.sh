#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Late NMIs are claimed, and foreign ones are not
# runs: rig-only
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"

plan 9
# The program counts these lines itself: one for each foreign NMI it sends.
allow_dmesg 'NMI received for unknown reason'
run_checks sample_nmis claims
finish
