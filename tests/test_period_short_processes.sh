#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Processes shorter than a period get their true share
# runs: host-safe
# also: 6.1 latest
#
# An exiting child's unfinished period passes to the next child, which needs
# counters of the driver's own.
. "$(dirname "$0")/lib/driver.sh"

plan 2
run_checks sample_periods short_jobs
finish
