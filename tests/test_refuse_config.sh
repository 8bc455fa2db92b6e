#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A config bit that no format names is refused
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks refusals bits longer_attr
finish
