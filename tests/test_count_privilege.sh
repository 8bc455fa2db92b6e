#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: :u and :k split a count between user and kernel mode
# runs: host-safe
# also: 6.1 latest zen2
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks count_modes privilege
finish
