#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A BPF program runs at each overflow and is obeyed
# runs: host-safe
# also: 6.1 latest 6.1/borrow latest/borrow
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"

plan 18
run_checks sample_bpf verdicts
finish
