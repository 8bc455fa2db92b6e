#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Rotation, evictions and closes hold on parallel CPUs
# runs: rig-only
# matrix: 6.1 latest zen2
# boot: --parallel --smp 4
. "$(dirname "$0")/lib/driver.sh"

plan 45
run_checks sample_delivery rotation eviction_by_knob eviction_by_rival
run_checks sample_residency close_resident close_evicted
run_checks sample_residency disable_evicted rollback
run_checks knob_files race_with_close
finish
