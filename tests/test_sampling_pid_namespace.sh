#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Direct and queued samples use the opener's pid namespace
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 3
run_checks sample_identity pid_namespace
finish
