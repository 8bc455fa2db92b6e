#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Samples that cannot be queued are counted when they drop
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

unqueued=(inherit_stat)
kernel_at_least 6.2 || unqueued+=(intr_regs)

plan $((6 + 2 * ${#unqueued[@]}))
run_checks sample_groups full_ring
run_checks stall_losses "${unqueued[@]}"
finish
