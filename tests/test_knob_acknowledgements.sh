#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A test knob acknowledges each of its effects
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 5
run_checks knob_files acknowledgements
finish
