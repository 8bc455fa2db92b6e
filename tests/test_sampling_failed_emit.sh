#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: One failed emit is one counted drop
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks sample_delivery failed_emit
finish
