#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_soak_samply.sh
# runs: rig-only
. "$(dirname "$0")/../lib/driver.sh"
. "$(dirname "$0")/../lib/adopt.sh"

# record SETTING: into SETTING.json, with samply stopped in mid-run.
record() {
	switch_adopt "$1"
	background ./samply record --save-only -o "$1.json" -- \
		spin -c 0 600M 1500M 900M
	wait_until 30 pgrep -x spin >/dev/null || bail "samply did not start"
	nap 0.5
	kill -s STOP $!
	nap 1.7
	kill -s CONT $!
	check "adopt=$1: samply records" wait $!
}

plan 3
skip_kernel_symbols
set_sysctl kernel.perf_event_paranoid 1
adopt none
record none
record samples
check_eq "nothing is merged or dropped" "0 0" \
	"$(ledger_delta merged) $(ledger_delta dropped)"
finish
