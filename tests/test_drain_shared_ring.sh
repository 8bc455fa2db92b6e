#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Events that share a ring each keep their own samples and losses
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 12
run_checks stall_losses shared_ring
finish
