#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: scripts/test --host runs the host-safe tests and restores the machine
# runs: rig-only
# fresh: yes
# only: all
# timeout: 400
#
# The guest plays a default host: the watchdog is on and debugfs not mounted.
# shellcheck disable=SC2016 # the fixtures expand their own variables

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/fixture.sh"

machine_state() {
	grep . /proc/sys/kernel/{nmi_watchdog,perf_event_paranoid}
	grep -e ^zenpmu -e debugfs /proc/modules /proc/mounts
}

on_host() {
	ZENPMU_RIG="" sandbox_test --host "$@"
}

[[ -e $TEST_LIB/../runner ]] || skip_all "needs the source tree"
plan 9
make_sandbox "$TEST_LIB/../.."
fixture counts host-safe 'plan 1
	set_sysctl kernel.perf_event_paranoid 1
	set_param counters own
	perf_stat -e zenpmu/instructions/u spin 100M
	check_within "it counts" 100000000 "$(stat_count 1)" 1%
	finish'
fixture unsafe rig-only "touch $TMP/ran; exit 1"
fixture hangs host-safe 'plan 1
	set_sysctl kernel.perf_event_paranoid 1
	background spin -s 1k
	wait' '# timeout: 3'
printf '%s\n' '#!/bin/sh' 'echo "the times of $*"' >"$SANDBOX/scripts/bench"
chmod +x "$SANDBOX/scripts/bench"
set_sysctl kernel.hostname secret-host
set_sysctl kernel.nmi_watchdog 1
set_sysctl kernel.perf_event_paranoid 2
umount /sys/kernel/debug || bail "cannot unmount debugfs"
before=$(machine_state)

check_eq "a host-safe test passes" "0: 4 passed, 0 failed" \
	"$(on_host counts unsafe)" || diag "$(<"$TMP/output")"
check_match "the report has the machine, each verdict and the benchmark" \
	"model name: Emulated.*hypervisor: KVM.*kernel: [0-9].*ok +counts.*times of --host" \
	"$(<"$TMP/build/host-report.txt")"
check_empty "and no name of the host or a path" \
	"$(grep -e secret-host -e ' /[a-z]' "$TMP/build/host-report.txt")"
check "a rig-only test is left out" test ! -e "$TMP/ran"
check_eq "the machine is as it was" "$before" "$(machine_state)"
check_eq "a test that hangs is stopped" "1: 0 passed, 1 failed" "$(on_host hangs)"
check_eq "the machine is as it was then, too" "$before" "$(machine_state)"

mount -t debugfs none /sys/kernel/debug
load_module
check_match "a module that the user loaded is refused" "^2: .*is loaded" \
	"$(on_host counts)"
check "and stays loaded" module_loaded
finish
