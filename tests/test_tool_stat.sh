#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu stat gives counts, ratios, and error bars that cover the truth
# runs: rig-only
# matrix: 6.1 latest
# only: all
# timeout: 400

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

ratio() {
	report ".ratios[] | select(.name == \"$1\") | .value * 1000"
}

test_exact() {
	tool stat -e '{cycles:u,instructions:u},r0c2:u' -e zenpmu/event=0xc4/u,cs \
		-e zen_branches:u,zenpmu/branch-misses/u,zenpmu/event=0xfff/ \
		-- sh -c 'echo noise; spin 100M; exit 7'
	check_report "bare names go to zenpmu, and keep their spelling" 1 \
		'.command_status, (.events[:5][] | .name + "@" + .pmu)' \
		"7 cycles:u@zenpmu instructions:u@zenpmu r0c2:u@zenpmu zenpmu/event=0xc4/u@zenpmu cs@software"
	check_eq "a count that ran all the time has no error, a refused one no value" \
		"exact 0 not_supported null" \
		"$(report '.events[1, 7] | .state, .margin')"
	check_within "the loop is counted" 100000000 \
		"$(report '.events[1].count')" 1%
	check_within "IPC is the model's" $((10 ** 9 / $(model rate 0x76))) \
		"$(ratio ipc)" 0.1%
	check_within "so is the share of branches missed" \
		$((1000 * $(model rate 0xc3) / $(model rate 0xc2))) \
		"$(ratio branch_miss_ratio)" 1%
}

# Two groups take turns on a host that works in bursts. The first event is
# pinned, and so tells the truth about the second.
test_scaled() {
	local groups='instructions:D,{instructions,r0c1,r0c2,r0c3},'

	# shellcheck disable=SC2016 # for that shell
	tool stat -a -e "$groups{r0c4,r0c5,r0c6}" -- bash -c '
		exec 3<> <(:)
		for n in {1..24}; do spin -c $((n % 2)) 40M; read -t 0.05 -u 3; done; :'
	check_report "a scaled count has a bar, and says what it rests on" 0 \
		'.events[1] | .state, .slices > 20, .longest_gap_ns > 1e6' \
		"scaled true true"
	check_range "the bar is wide, as the bursts demand" 13 25 \
		"$(report '.events[1] | 100 * .margin / .count')"
	# The bursts have about 120 slices between them, so chance makes some 3.4%.
	check_within "the truth is near, and so inside the bar" \
		"$(report '.events[0].count')" "$(report '.events[1].count')" 13%
}

# The rate of a steady loop is the same in every slice, but for the time that
# the other vCPU and the rotation take: in a long run that is far below the 1%.
test_steady() {
	local groups='{instructions,cycles,r0c1,r0c2},{r0c3,r0c4,r0c5}'
	local percent=$((1 + KERNEL_PERCENT / 2))

	tool stat -e "$groups" -- spin 1G
	check_report "a steady load has a narrow bar, and so has its IPC" 0 \
		"(.events[0] | .state, .margin < .count * $percent / 100),
		 (.ratios[0] | .name, .margin != null and .margin < 0.02 * $percent)" \
		"scaled true ipc true"
	set_sysctl kernel.perf_event_paranoid 2
	capture setpriv --reuid 65534 zenpmu stat -j -e "$groups" -- spin 30M
	check_report "without the ledger there is no bar, and a warning" 0 \
		'(.events[0] | .name, .state, .margin), .warnings[].code' \
		"instructions:u scaled null no_margin"
}

# It is longer than the 2^24 ns that a float holds exactly.
test_long_gap() {
	set_file "$PMU/perf_event_mux_interval_ms" 100
	tool stat -e '{instructions,cycles,r0c1,r0c2},{r0c3,r0c4,r0c5}' -- spin 1G
	check_report "the longest gap is the driver's, to the nanosecond" 0 \
		'.events[-1].longest_gap_ns | ., . > 2e7' \
		"$(event_field "$(event_ids config=0xc5 | sort -n | tail -1)" longest_gap_ns) true"
}

# test_interrupted SIGNAL STATUS [COMMAND...]: the command makes $TMP/started.
test_interrupted() {
	local signal=$1 expected=$2

	shift 2
	background zenpmu stat -a -o "$TMP/out" "$@"
	wait_until 20 at_least 6 live counters
	(($# == 0)) || wait_until 20 test -e "$TMP/started"
	stop $! "$signal"
	check_match "it reports at SIG$signal${1:+, and ends its command}" \
		"^$expected: +[1-9][0-9]* +cycles.* ipc .* l2_miss_ratio " \
		"$?: $(<"$TMP/out")"
}

test_endings() {
	# shellcheck disable=SC2016 # for that shell
	tool stat -- sh -c 'kill -SEGV $$'
	check_report "a command that a signal kills has failed" 1 .command_status 139
	# timeout signals its whole process group. perf's start takes part of this.
	capture timeout $((2 * KERNEL_COST)) zenpmu stat -j -a
	check_report "under timeout, it reports" 124 '.events[0].count > 0' true
	check_fails "a closed output is noticed" "cannot write the report" \
		sh -c 'zenpmu stat true >&-'
}

test_repeats() {
	# shellcheck disable=SC2016 # for that shell
	tool stat -r 4 -e instructions:u -- sh -c \
		'echo >>$0; exec spin $(($(wc -l <$0) * 100))M' "$TMP/runs"
	check_within "-r gives the mean" 250000000 "$(report '.events[].count')" 2%
	# t(3) is 3.18, and 100, 200, 300 and 400 have a standard error of 64.5.
	check_within "and its interval" 205000000 "$(report '.events[].margin')" 4%
	# shellcheck disable=SC2016 # for that shell
	tool stat -r 4 -e instructions:u -- sh -c 'rm "$0" && exec spin 100M' "$TMP/runs"
	check_report "a run that fails ends it, and is not in the mean" 1 \
		'.runs, .events[].count > 1e8' "1 true"
}

# cpu's events take turns beside the watchdog, wherever it is.
test_plain_events() {
	local events='{cpu/instructions/,cpu/cpu-cycles/,r0c1},{r0c2,r0c3,r0c4}'

	will_adopt
	set_sysctl kernel.nmi_watchdog 1
	tool stat -e "$events" -- spin 300M
	check_match "with no bar, a line says what would give one" \
		"^null .*'sudo zenpmu adopt all'" \
		"$(report '.events[0].margin, .warnings[].message')"
	check "that command works" zenpmu adopt all
	tool stat -e "$events" -- spin 300M
	check_report "and then a plain event has a bar, and a ratio" 0 \
		'(.events[0] | .pmu, .margin > 0), .ratios[0].name, .warnings[]' \
		"cpu true ipc"
}

need_tool
plan 23
shorten_kallsyms
test_exact
test_scaled
test_steady
scoped test_long_gap
test_interrupted INT 0
test_interrupted TERM 0 sh -c ": >$TMP/started; exec sleep infinity"
test_endings
test_repeats
scoped test_plain_events
tool stat -- /nonexistent
check_refusal "a command that does not start is no measurement" 3 "No such file"
finish
