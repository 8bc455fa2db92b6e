#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An eviction emits what is queued before the counter goes
# runs: host-safe
# also: 6.1 latest zen2
. "$(dirname "$0")/lib/driver.sh"

plan 11
run_checks sample_delivery eviction_by_knob eviction_by_rival
finish
