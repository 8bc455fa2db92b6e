#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: One rate-limited line says that zenpmu borrows, why, and at what price
# runs: rig-only
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

check_announced() {
	dmesg_mark
	wait_until 70 open_is_logged
	ledger_mark
	check_eq "$1: more opens count" "counts counts counts" \
		"$(try_event zenpmu task cpu sampling)"
	check_eq "$1: each is in the ledger" 3 "$(ledger_delta borrowed)"
	check_one_line "$1: they share one line" \
		"borrowing.*because.*$1.*gives up shared counters"
}

check_mode() {
	hold_event zenpmu sampling
	check_eq "events shows mode=$1" "$1" \
		"$(book_select events mode state=open sampling=1)"
}

plan 10
own_counters
set_param counters auto
scoped check_mode own
check_eq "an owned event is not booked as borrowed" 0 "$(ledger_delta borrowed)"
check_empty "nor announced" "$(driver_lines)"

set_param counters borrow
check_announced counters=borrow

set_param counters auto
set_sysctl kernel.nmi_watchdog 1
check_announced "NMI watchdog"
scoped check_mode borrow
finish
