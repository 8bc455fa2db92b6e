#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Inherited groups fold into the parent and leave nothing behind
# runs: host-safe
# also: 6.1 latest 6.1/borrow latest/borrow
# variants: borrow borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"

plan 12
run_checks count_inherit forks many_threads execs detach

set_sysctl fs.suid_dumpable 0
cd "$TMP" || exit
install -o nobody -m 4500 "$(command -v spin)" setuid_spin
if [[ $(findmnt -no OPTIONS -T .) == *nosuid* ]]; then
	skip "a setuid program is not observed" "$TMP is mounted nosuid"
else
	run_checks count_inherit setuid
fi
finish
