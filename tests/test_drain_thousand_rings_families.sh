#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Inherited and cgroup events outlast a stall of a thousand rings too
# runs: rig-only
# matrix: borrow
# timeout: 400
# only: all
. "$(dirname "$0")/lib/driver.sh"

plan 12
run_checks stall_profile thousand_rings_of_families
finish
