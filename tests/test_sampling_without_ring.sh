#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A sampler drops overflows until its ring is mapped
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks sample_delivery no_ring
finish
