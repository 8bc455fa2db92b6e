#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: debugfs shows each group, its state and the counters that it holds
# runs: host-safe
# also: 6.1 latest legacy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 22
own_counters
run_checks group_book
check_eq "only root reads the books" "400 400 400 400" \
	"$(stat -c %a "$BOOKS"/{ledger,events,groups,live} | xargs)"
finish
