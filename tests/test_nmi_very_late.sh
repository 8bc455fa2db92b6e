#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: An NMI is claimed after its counter, its CPU or the module has gone
# runs: rig-only
# fresh: yes
# also: latest zen2
. "$(dirname "$0")/lib/driver.sh"

plan 9
load_module counters=own || bail "cannot load zenpmu"
run_checks sample_nmis after_selftest after_reuse after_offline after_unload
finish
