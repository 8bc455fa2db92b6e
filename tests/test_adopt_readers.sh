#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With adopt=samples, readers that are not perf are no worse off
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"

plan 10
set_sysctl kernel.perf_event_paranoid 2
adopt samples
run_checks adopt_samples
finish
