#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The test knobs take only well-formed input, from root
# runs: host-safe
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

plan 42
run_checks knob_files input
finish
