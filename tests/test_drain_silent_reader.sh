#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A reader that makes no system call is served too
# runs: host-safe
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
run_checks stall_profile silent_reader
finish
