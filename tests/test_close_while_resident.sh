#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Closing a resident group frees its counters at once
# runs: host-safe
# also: 6.1 latest legacy
. "$(dirname "$0")/lib/driver.sh"

plan 6
run_checks sample_residency close_resident
finish
