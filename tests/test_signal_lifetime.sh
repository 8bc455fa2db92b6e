#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Signals come only while the thread's event is enabled
# runs: host-safe
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 9
run_checks sample_signals lifetime
finish
