#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: No weight goes missing with a late or a lost NMI
# runs: rig-only
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"

plan 13
run_checks sample_nmis late lost lost_before_idle lost_with_kernel all_lost \
	within_read
finish
