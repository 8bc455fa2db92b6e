# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The body of the tests that run the driver's fuzzer, tests/fuzz/driver.

FUZZ_CHECKS=9

# references_are COUNT: prints the module's, if they are not.
references_are() {
	local file=/sys/module/zenpmu/refcnt

	wait_until "$ZENPMU_SETTLE_SECONDS" prints "$1" cat "$file" && return
	echo "refcnt is $(<"$file")"
	return 1
}

fuzz_round() {
	run_checks fuzz_driver "$1" "$2"
	check "round $1 leaves nothing behind" live_settles
	check "and its books balance" books_balance
	diag "$(tr '\n' ' ' <"$BOOKS/ledger")"
	if ! has_shared_context; then
		check "no reference to the module is left" references_are 0
		run_checks fuzz_driver "$1" reload
	else
		check "one reference to the module is left" references_are 1
		check_fails "the module is pinned" "in use" rmmod zenpmu
	fi
}

# fuzz ROUNDS OPERATIONS: a whole test, with that many operations a round.
fuzz() {
	local round early_reloads=0

	# Linux 6.1 can reload only before the first event on a task.
	! has_shared_context || early_reloads=1
	plan $(($1 * FUZZ_CHECKS + early_reloads))
	load_module test_knobs=1 || bail "cannot load zenpmu"
	set_sysctl kernel.perf_event_paranoid 0
	set_sysctl kernel.nmi_watchdog 0
	# The cpu driver's only guard against tiny periods is this rate.
	set_kernel_sample_rate 4000
	((!early_reloads)) || run_checks fuzz_driver 0 reload_cpus
	for ((round = 1; round <= $1; round++)); do
		fuzz_round "$round" "$2"
	done
	finish
}
