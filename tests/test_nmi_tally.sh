#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The ledger accepts exactly the overflows that the model made
# runs: rig-only
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"

plan 9
run_checks sample_nmis tally
finish
