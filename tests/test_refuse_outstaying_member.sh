#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A member that would outstay its leader's exec is refused
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 2
run_checks refusals outstaying
finish
