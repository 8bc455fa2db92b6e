#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf top shows a live profile
# runs: rig-only
# matrix: 6.1 latest 6.1/borrow latest/borrow 6.1/borrow-busy latest/borrow-busy
# variants: borrow borrow-busy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"
. "$(dirname "$0")/lib/top.sh"

plan 2
skip_kernel_symbols
check_top -F 2000 -e "$SAMPLED/cycles/u"
finish
