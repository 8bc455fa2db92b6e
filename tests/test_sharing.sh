#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Equal events share a counter, across groups and users
# runs: host-safe
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 6
own_counters
run_checks count_sharing five_users one_group who_shares
finish
