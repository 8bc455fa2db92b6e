#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An event counts its own task or CPU, while it is enabled
# runs: host-safe
# also: 6.1 latest zen2 legacy hygon
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 10
run_checks count_scopes
finish
