#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An attribute that cannot be honoured is refused, not ignored
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 5
run_checks refusals features
finish
