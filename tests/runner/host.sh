# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # shares scripts/test's variables
#
# scripts/test --host: the jobs on this machine's own PMU, one at a time.
# Unloading the module stands in for a fresh boot.

. tests/lib/wait.sh
. tests/lib/module.sh

# A caller that sets ZENPMU_KO also has the test programs on its PATH.
build_for_host() {
	local headers

	[[ -z ${ZENPMU_KO:-} ]] || return 0
	headers=/lib/modules/$(uname -r)/build
	[[ -d $headers ]] || die "install linux-headers-$(uname -r) first"
	if ! scripts/stage "$ZENPMU_BUILD/module" ||
		! make -s -j"$(nproc)" -C "$headers" M="$ZENPMU_BUILD/module" ||
		! make -s -j"$(nproc)" -C tests OUTPUT="$ZENPMU_BUILD/progs"; then
		die "the build failed"
	fi
	export ZENPMU_KO=$ZENPMU_BUILD/module/zenpmu.ko
	PATH=$ZENPMU_BUILD/progs:$PATH
}

module_absent() {
	! module_loaded || unload_module 2>/dev/null
}

leave_unloaded() {
	module_absent ||
		echo "zenpmu stays loaded: Linux 6.1 pins it until the next boot."
}

prepare_host() {
	((EUID == 0)) || die "--host needs root"
	type -P perf >/dev/null || die "install perf first (Debian: linux-perf)"
	! module_loaded ||
		die "zenpmu is loaded; the tests load their own: rmmod zenpmu"
	build_for_host
	if ! mountpoint -q /sys/kernel/debug; then
		mount -t debugfs none /sys/kernel/debug || die "no debugfs"
		at_exit umount /sys/kernel/debug
	fi
	# The watchdog holds a counter, and most tests need them all.
	[[ $(</proc/sys/kernel/nmi_watchdog) == 0 ]] ||
		set_sysctl kernel.nmi_watchdog 0
	at_exit leave_unloaded
}

# skip_job KEY REASON
skip_job() {
	local label file

	label=$(job_label "$1")
	for file in ${job_tests[$1]}; do
		record "$file" 0 0 1 0 "# SKIP $2"
	done
	echo "$1" >>"$LOGS/finished"
}

run_jobs_on_host() {
	local key place kernel cpu variant boot module alone

	prepare_host
	for key in "${job_keys[@]}"; do
		read_job "$key"
		if ! module_absent; then
			skip_job "$key" "zenpmu cannot be unloaded"
			continue
		fi
		# shellcheck disable=SC2086 # a list of parameters
		[[ $alone ]] || load_module test_knobs=1 $module ||
			die "zenpmu does not load: $(dmesg | grep zenpmu | tail -n 1)"
		watch "$key" tests/runner/batch
	done
}
