#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The books show what a BPF program refuses
# runs: host-safe
# also: 6.1 latest
#
# On a borrowed counter, the driver never sees those overflows.
. "$(dirname "$0")/lib/driver.sh"

plan 3
run_checks sample_bpf refusals
finish
