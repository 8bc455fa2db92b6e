#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A BPF program runs at each overflow and is obeyed
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 15
run_checks sample_bpf verdicts
finish
