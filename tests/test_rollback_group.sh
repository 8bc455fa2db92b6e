#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A group whose last member fails is rolled back whole
# runs: host-safe
# also: 6.1 latest zen2 legacy
. "$(dirname "$0")/lib/driver.sh"

plan 12
run_checks sample_residency rollback rollback_queued
finish
