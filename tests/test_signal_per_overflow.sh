#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Each overflow signals the thread that owns the event
# runs: host-safe
# also: 6.1 latest zen2 6.1/borrow latest/borrow
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"

plan 14
run_checks sample_signals threads limit
finish
