#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu doctor finds why nothing is counted, and its cures work
# runs: rig-only
# fresh: yes
# matrix: latest
# only: all

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

ZENPMU=$(type -P zenpmu)

dead_pmu() {
	at_exit model set dead=no
	model set dead="$1"
	reload_module
	doctor
}

test_dead_pmus() {
	scoped dead_pmu frozen
	check_report "a PMU that does not count" 1 "$FINDINGS" \
		"adopt:advice perf:advice count:problem"
	check_match "with the driver's reason" "do not count" \
		"$(finding count message)"
	scoped dead_pmu silent
	check_report "one that cannot sample is only advice" 0 \
		".can_sample, ($FINDINGS)" "false adopt:advice perf:advice sample:advice"
}

# The driver's default suits this perf, so the other layout does not.
test_names() {
	local wrong=alias right

	reload_module adopt=samples
	right=$(param names)
	[[ $right == format ]] || wrong=format
	tool doctor
	check_report "a sound host has no finding" 0 \
		".can_count, .can_sample, .mode, ($FINDINGS)" "true true borrow"
	reload_module names=$wrong adopt=samples
	tool doctor
	check_report "names=$wrong misleads this perf" 0 "$FINDINGS" names:advice
	teach_modprobe
	cure names
	check_eq "its cure keeps the adoption" "samples $right" \
		"$(param adopt) $(param names)"
	reload_module
}

# The directory and the link are what DKMS makes at "add" and at "install".
test_dkms() {
	local tree=/var/lib/dkms/zenpmu release

	release=$(uname -r)
	at_exit rm -r $tree
	mkdir -p $tree
	doctor
	check_eq "DKMS has not built for this kernel" \
		"sudo apt install linux-headers-$release && sudo dkms autoinstall" \
		"$(finding dkms cure)"
	ln -s "99.0/$release/x86_64" "$tree/kernel-$release-x86_64"
	doctor
	check_match "it has a newer version than is loaded" "99.0, but" \
		"$(finding dkms message)"
}

# perf 6.6 is played by a script: Debian has none.
test_old_perf() {
	mkdir "$TMP/bin"
	printf '%s\n' '#!/bin/sh' 'echo perf version 6.6.87' >"$TMP/bin/perf"
	chmod +x "$TMP/bin/perf"
	PATH=$TMP/bin:$PATH tool doctor
	check_match "with perf 6.6, it says what to type" "^write zenpmu/zen_cycles/" \
		"$(finding names cure)"
}

# check_distribution OS_RELEASE PERF_CURE DKMS_CURE
check_distribution() {
	printf '%b\n' "$1" >"$TMP/os-release"
	doctor
	check_match "the cures suit ${1%%\\*}" "^sudo $2, sudo $3 && sudo dkms" \
		"$(finding perf cure), $(finding dkms cure)"
}

test_distributions() {
	at_exit rm -r /var/lib/dkms/zenpmu
	mkdir -p /var/lib/dkms/zenpmu
	: >"$TMP/os-release"
	mount --bind "$TMP/os-release" /etc/os-release
	at_exit umount /etc/os-release
	check_distribution 'ID="almalinux"\nID_LIKE="rhel centos fedora"' \
		"dnf install perf" "dnf install kernel-devel-[0-9].*"
	check_distribution 'ID=ubuntu\nID_LIKE=debian' \
		"apt install linux-tools-[0-9].*" "apt install linux-headers-[0-9].*"
	check_distribution 'ID="sles"\nID_LIKE="suse"' \
		"zypper install perf" "zypper install kernel.*-devel"
}

test_settings() {
	set_sysctl kernel.perf_event_paranoid 3
	doctor --reuid 1000
	check_report "a user who may not count" 1 "$FINDINGS" \
		"paranoid:problem adopt:advice perf:advice count:problem"
	cure paranoid
	set_file "$RDPMC_SETTING" 2
	doctor --reuid 1000
	check_report "is cured" 0 .can_sample true
	check_match "but cannot see why zenpmu borrows" "only root can tell" \
		"$(finding mode message)"
	doctor
	check_report "counters that all can read" 0 "$FINDINGS" \
		"rdpmc:advice mode:advice adopt:advice perf:advice"
	cure mode
	doctor
	check_report "are zenpmu's own again" 0 ".mode, ($FINDINGS)" \
		"own adopt:advice perf:advice"
}

test_heir() {
	set_param counters own
	capture isolate_grant "PATH=/nonexistent $ZENPMU doctor --json"
	check_match "a process that keeps the counters with cpu is named" \
		"process [0-9]+ has inherited RDPMC" "$(finding mode message)"
	set_sysctl kernel.nmi_watchdog 1
	doctor
	check_report "but not once it has gone" 1 \
		'.checks[] | select(.name == "mode") | .message | test("holds"), test("RDPMC")' \
		"true false"
}

test_watchdog() {
	set_param counters own
	set_sysctl kernel.nmi_watchdog 1
	doctor
	check_report "the watchdog, where zenpmu may not borrow" 1 "$FINDINGS" \
		"mode:problem adopt:advice perf:advice count:problem"
	cure mode
	doctor
	check_report "is cured by borrowing" 0 ".mode, .can_sample, ($FINDINGS)" \
		"borrow true mode:advice adopt:advice perf:advice"
	check_eq "and borrowing by adoption" "sudo zenpmu adopt all" \
		"$(finding mode cure)"

	put /proc/sys/kernel/nmi_watchdog 0
	background perf stat -e zenpmu/cycles/ -C 0 -o /dev/null
	wait_until 20 at_least 1 live reserved
	put /proc/sys/kernel/nmi_watchdog 1
	stop $!
	doctor
	check_report "a watchdog that reads 1 and is dead" 0 ".mode, ($FINDINGS)" \
		"own watchdog:advice adopt:advice perf:advice"
	tool status
	check_report "is dead to status too" 0 '.nmi_watchdog, .watchdog' "true dead"
	doctor
	cure watchdog
	doctor
	check_report "comes back to life" 0 .mode borrow
}

need_tool
plan 26
doctor
check_report "the module is absent" 1 ".can_count, ($FINDINGS)" \
	"false module:problem perf:advice"
test_dead_pmus
test_names
test_old_perf
scoped test_dkms
scoped test_distributions
scoped test_settings
scoped test_heir
scoped test_watchdog
finish
