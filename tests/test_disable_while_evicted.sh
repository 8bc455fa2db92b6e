#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A group that is disabled while evicted stays frozen
# runs: host-safe
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

plan 8
run_checks sample_residency disable_evicted
finish
