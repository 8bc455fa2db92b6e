#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: IOC_PERIOD and IOC_RESET act in mid-run
# runs: host-safe
# also: 6.1 latest zen2
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 9
run_checks sample_periods changes resets
finish
