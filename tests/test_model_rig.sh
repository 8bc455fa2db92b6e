#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: scripts/run returns what a guest did, and fails a guest that went wrong
# runs: native
# only: all
# timeout: 900
#
# shellcheck disable=SC2016 # scripts in single quotes are the guest's to expand

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

# run OPTION... SCRIPT: sets $status, and leaves the output in ../out and ../err.
run() {
	"$CHECKOUT/scripts/run" --no-module "${@:1:$#-1}" bash -c "${*: -1}" \
		>../out 2>../err
	status=$?
}

# check_run NAME STATUS REGEX OPTION... SCRIPT: the regex is for both outputs.
check_run() {
	run "${@:4}"
	check_match "$1" "^$2 .*$3" "$status $(cat ../out ../err)"
}

test_command() {
	echo "from the host" >"a file"
	touch -d @1000 "a file"
	run 'tr a-z A-Z <"a file" >result; echo out; echo err >&2
		sleep 1000 & exit 42'
	check_eq "the status comes back" 42 "$status"
	check_eq "output and errors stay apart" "out err" \
		"$(<../out) $(tail -n 1 ../err)"
	check_eq "files go in and come back" "FROM THE HOST" "$(<result)"
	check_eq "one that it only read is left alone" 1000 "$(stat -c %Y "a file")"
	run 'perf record -q -B --no-bpf-event -e cpu-clock true'
	check_eq "perf record leaves a perf.data" PERFILE2 "$(head -c 8 perf.data)"
}

test_failures() {
	check_run "a panic fails, with the console" 123 "Kernel panic.*crashed" \
		'echo c >/proc/sysrq-trigger'
	check_run "a warning fails" 123 "WARNING: planted.*warned" \
		'echo "<4>WARNING: planted" >/dev/kmsg'
	# CPU 1 sends CPU 0 an NMI through its x2APIC's command register.
	check_run "an NMI that nobody claims fails" 123 "nobody claimed" \
		'modprobe msr allow_writes=on
		printf "\0\4\0\0\0\0\0\0" | dd of=/dev/cpu/1/msr bs=8 \
			seek=$((0x830)) oflag=seek_bytes && sleep 1'
	check_run "a foreign NMI from the model is excused" 0 "unknown reason" \
		'model nmi && dmesg'
	check_run "a hang times out" 124 "timed out" --timeout 5 \
		'while :; do :; done'
}

test_refusals() {
	check_run "an unknown kernel is refused" 125 "unknown kernel" \
		--kernel 2.6 true
	check_run "an unknown profile is refused" 125 "unknown CPU" \
		--cpu z80 true
	check_run "an unknown key is refused" 125 "colour" \
		--model colour=red true
	check_run "an impossible value is refused" 125 "cannot be '7'" \
		--model num_core_pmc=7 true
}

test_machines() {
	check_run "the watchdog works, on 16 parallel vCPUs" 0 \
		"16 .*watchdog: Enabled" --smp 16 --parallel \
		--append nmi_watchdog=1 'echo "$(nproc) "; dmesg'
	check_run "the watchdog gets its NMIs" 0 "" --append nmi_watchdog=1 \
		'echo 1 >/proc/sys/kernel/watchdog_thresh; spin -c 0 2G
		(($(model tally nmis)))'
	check_run "the profile 'none' has no PMU" 0 "" --cpu none \
		'[[ -d /sys/devices/software && ! -e /sys/devices/cpu ]]'
	check_run "S3 wakes up, and wipes the PMU" 0 "5a5a.*0000" \
		'modprobe msr allow_writes=on
		at=(bs=8 count=1 status=none) ctr=$((0xc001020b))
		peek() { dd "${at[@]}" if=/dev/cpu/0/msr skip=${ctr}B | od -An -N2 -tx2; }
		printf "ZZ\0\0\0\0\0\0" | dd "${at[@]}" of=/dev/cpu/0/msr seek=${ctr}B
		peek && echo mem >/sys/power/state && peek'
}

# test_manual.sh takes the default tour, which has no PMU.
test_tour() {
	local tour

	tour=$("$CHECKOUT/scripts/run" --cpu zen4 2>&1; echo "status $?")
	check_match "with a PMU, the tour shows a group, turns, a stall and the ledger" \
		" ipc .*cycles/ +\([0-9.]+%\).* and lost .*hot_b;run_round.*dropped 0" "$tour"
	check_match "and then Redis, by its cycles" \
		"cycles:u.*complete \(held.*zenpmu-tour.svg.status 0\$" "$tour"
}

ktap_plan 20
mkdir "$TMP/work" && cd "$TMP/work" || exit
test_command
test_failures
test_refusals
test_machines
test_tour
ktap_finish
