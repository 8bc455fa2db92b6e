#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The test knobs exist only with test_knobs=1
# runs: rig-only
# fresh: yes
. "$(dirname "$0")/lib/driver.sh"

plan 4
load_module || bail "cannot load zenpmu"
check "by default there are books" test -f "$BOOKS/ledger"
check "but no knobs" test ! -e "$BOOKS/test"
check_fails "they cannot be switched on later" 'Permission denied' \
	put "$PARAMETERS/test_knobs" 1
reload_module test_knobs=1 || bail "cannot load zenpmu"
knobs=("$BOOKS"/test/*)
check_eq "with test_knobs=1 there are six" 6 "${#knobs[@]}"
finish
