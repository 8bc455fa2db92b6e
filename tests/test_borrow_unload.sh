#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A wrapped event holds the module until it ends or its open fails
# runs: rig-only
# fresh: yes
# also: 6.1 latest
# variants: borrow-busy
# matrix: 6.1/borrow-busy latest/borrow-busy
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/borrow.sh"

FAILED_OPENS=(refused_by_cpu bad_cgroup deep_stack extended_registers other_cpu
	other_clock exited_task)
ENDINGS=(closed unmapped killed exited children_alive)

plan $((3 * (${#FAILED_OPENS[@]} + ${#ENDINGS[@]}) + 1))
occupy_counters
for scenario in "${FAILED_OPENS[@]}" "${ENDINGS[@]}"; do
	load_module || bail "cannot load zenpmu"
	run_checks borrow_unload "$scenario"
	check "$scenario: the module unloads at once" rmmod zenpmu
done
check_eq "cpu works afterwards" "counts counts" "$(try_event cpu task sampling)"
finish
