#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A member may outstay its leader's exec only where the core allows for it
# runs: host-safe
# also: 6.1
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 2
own_counters
if kernel_at_least 6.2; then
	run_checks refusals may_outstay
else
	run_checks refusals must_not_outstay
fi
finish
