# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a test of the loaded driver sources. It calls plan, then its checks,
# then finish, which adds the checks that every such test ends with.

TEST_LIB=$(realpath "${BASH_SOURCE[0]%/*}")
# An installed collection has the test programs beside the tests.
PATH=${TEST_LIB%/*}:$PATH

. "$TEST_LIB/ktap.sh"
. "$TEST_LIB/cleanup.sh"
. "$TEST_LIB/wait.sh"
. "$TEST_LIB/header.sh"
. "$TEST_LIB/module.sh"
. "$TEST_LIB/books.sh"
. "$TEST_LIB/perf.sh"

# How many times the usual instructions the kernel's own work takes, and the
# percentage of a busy CPU that it then needs. progs/lib/work.h has the same.
KERNEL_COST=${ZENPMU_KERNEL_COST:-1}
# shellcheck disable=SC2034 # for the tests
KERNEL_PERCENT=$((KERNEL_COST / 4))

CLOSING_CHECKS=3
DMESG_TROUBLE='WARNING:|BUG:|Oops|Call Trace|general protection|UBSAN:'
DMESG_TROUBLE+='|unchecked MSR access|NMI received for unknown reason'
DMESG_TROUBLE+='|detected stall|blocked for more than|hard LOCKUP'

in_rig() {
	[[ ${ZENPMU_RIG:-} == 1 ]]
}

# in_variant NAME: is this a repeat in that variant? borrow-busy is a borrow too.
in_variant() {
	[[ ${ZENPMU_VARIANT:-}- == "$1"-* ]]
}

# Only in a guest does a test load the module unasked.
provide_module() {
	module_loaded && return
	in_rig || skip_all "zenpmu is not loaded"
	# shellcheck disable=SC2086 # a list of parameters
	load_module test_knobs=1 ${header[module]} || bail "cannot load zenpmu"
}

# calm_guest: for the rest of the boot, since the next test needs it as much.
calm_guest() {
	# Or the checkout is written back in mid-test. That takes 13 ms from the
	# one clock that the vCPUs share, and scaled counts come out wrong.
	sync
	! in_variant throttle || return 0
	# An NMI that another vCPU's turn falls into looks slow, and the kernel
	# would throttle the cpu driver's events, and so borrowed ones, for good.
	put_back /proc/sys/kernel/perf_cpu_time_max_percent 0
	# The kernel would also log it, from within the NMI. On the debug kernel
	# that takes 200,000 instructions, and the next overflow has to wait.
	put_back /sys/kernel/debug/x86/nmi_longest_ns $((10 ** 12))
	# On the host's clock, a vCPU can stand still for much of any deadline.
	[[ ${header[boot]} != *--parallel* ]] ||
		export ZENPMU_SETTLE_SECONDS=20 ZENPMU_PARALLEL=1
}

# plan COUNT: the test's own checks, without the closing ones.
plan() {
	read_header "$0" || exit
	((EUID == 0)) || skip_all "needs root"
	in_rig || [[ ${header[runs]} == host-safe ]] ||
		skip_all "runs only in the rig"

	! in_rig || calm_guest
	plan_depth=${#cleanup_commands[@]}
	dmesg_mark
	plan_marker=$dmesg_marker
	[[ ${header[fresh]} == yes ]] || provide_module
	if module_loaded; then
		ledger_mark
		events_mark_judged
	fi
	ktap_plan $(($1 + CLOSING_CHECKS))
	await_quiet
}

# run_checks PROGRAM ARGUMENT...: number the checks that a program reports
# through progs/lib/check.h. Each counts towards the plan. A program that
# dies without a failed check adds one.
run_checks() {
	local line name status failed_before=$ktap_failed

	await_quiet
	"$@" >"$TMP/checks.out" 2>&1
	status=$?
	while IFS= read -r line; do
		name=${line#*ok - }
		case $line in
		"ok - "*) pass "$name" ;;
		"not ok - "*) fail "$name" ;;
		*) diag "${line#\# }" ;;
		esac
	done <"$TMP/checks.out"
	((status == 0 || ktap_failed > failed_before)) ||
		fail "$* runs to its end" "exit status $status"
}

# allow_dmesg REGEX: lines that this test provokes on purpose.
allow_dmesg() {
	dmesg_allowed+=${dmesg_allowed:+|}$1
}

dmesg_is_clean() {
	local log

	log=$(dmesg_since "$plan_marker") || return
	! grep -E "$DMESG_TROUBLE" <<<"$log" | grep -Ev "${dmesg_allowed:-^$}"
}

module_is_gone() {
	[[ ${header[fresh]} == yes && ! -e $1 ]]
}

# finish: end what the test started, put its settings back, and check that
# the driver is at rest. A test may end with the module unloaded.
finish() {
	cleanup_to "$plan_depth"
	if module_loaded; then
		check "live is back at zero" live_settles
		check "the ledger balances" books_balance
	else
		check "no PMU is left" module_is_gone "$PMU"
		check "no debugfs directory is left" module_is_gone "$BOOKS"
	fi
	check "dmesg holds no warning" dmesg_is_clean
	ktap_finish
}
