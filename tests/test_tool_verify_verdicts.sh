#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu verify tells misleading recordings from sound ones
# runs: rig-only
# only: all
# matrix: 6.1 latest borrow
# timeout: 600

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

VERDICT='.verdict, .source, .problems[].code'
EVENT=zenpmu/instructions/u

# check_sound NAME RECORD_ARGUMENT...
check_sound() {
	perf_record --synth=no "${@:2}"
	tool verify "$DATA"
	check_report "$1 is complete" 0 "$VERDICT" "complete ledger"
}

test_sound() {
	local many

	# shellcheck disable=SC2016 # for that shell
	check_sound "a run of tasks shorter than a period" -e $EVENT -c 1000000 \
		-- sh -c 'for n in 1 2 3 4 5 6; do spin 500k; done'
	check_sound "a short run by frequency" -e zenpmu/cycles/ -- spin 2M
	check_sound "a group with :S" -c 1000000 \
		-e '{zenpmu/instructions/,zenpmu/branches/}:Su' -- spin 20M
	check_sound "a recording without times" --no-timestamp -e $EVENT \
		-c 1000000 -- spin 20M

	ulimit -n 2048
	printf -v many "$EVENT,%.0s" {1..520}
	check_sound "a recording with over 1,024 ids" -e "${many%,}" -c 1000000 \
		-- spin 1M
}

test_container() {
	# shellcheck disable=SC2016 # for that shell
	unshare --uts --pid --fork --mount-proc sh -c '
		echo box >/proc/sys/kernel/hostname && exec "$@"' sh \
		perf record -q -B -N --no-bpf-event --synth=no -o "$DATA" \
		-e $EVENT -c 1000000 spin 20M
	tool verify "$DATA"
	check_report "a container's recording verifies on its host" 0 \
		"$VERDICT, .recording.host" "complete ledger box"
}

# check_throttled NAME EVENT: 40,000 periods, at some twenty times the limit.
check_throttled() {
	perf_record --synth=no -e "$2" -c 5000 -- spin 200M
	tool verify "$DATA"
	diag "$(report '.events[0].delivered, .problems[].message')"
	check_report "$1" 1 \
		'.verdict, (.problems[].code | select(. != "skipped"))' \
		"incomplete coverage"
}

test_throttled() {
	set_param max_sample_rate 8000
	set_kernel_sample_rate 8000
	check_throttled "a throttled recording with no periods misleads" $EVENT
	live_settles 5
	check_throttled "so does one made with cpu" instructions:u
	check_within "the time that cpu sampled is the share that it delivered" \
		"$(report '.events[0].delivered / 400')" \
		"$(report '100 * (1 - .events[0].paused_share)')" 5
}

# stalled_record RECORD_OPTION...: the workload neither exits nor execs in the
# stall or the replay.
stalled_record() {
	# shellcheck disable=SC2016 # for that shell
	perf_record --synth=no -e $EVENT -c 100000 -P "$@" -- bash -c '
		sleep 0.1; kill -STOP $PPID; for ((n = 0; n < 15000; n++)); do :; done
		kill -CONT $PPID; sleep 0.5; true'
	tool verify "$DATA"
}

test_advice() {
	local ring backlog dwarf=(-m 16 -c 1000000 --call-graph dwarf)

	stay_on_one_cpu
	set_param backlog_kb 32
	stalled_record -m 2
	diag "$(report '.warnings[].message')"
	check_report "a small backlog merges" 0 '.warnings[].code' merged
	ring=$(report '.events[0].needed_ring_bytes / 1024')
	backlog=$(report '.events[0].needed_backlog_kb')
	stalled_record -m "${ring}K"
	check_report "the advised -m avoids that" 0 .events[0].ledger.merged 0

	set_param backlog_kb "$backlog"
	stalled_record -m 2
	check_report "so does the advised backlog_kb" 0 .events[0].ledger.merged 0
	set_param backlog_kb $((backlog * 2 / 3))
	stalled_record -m 2
	check_ge "but not two thirds of it" 1 "$(report .events[0].ledger.merged)"

	# It lies on the stack, so that each copy is whole in both recordings.
	local -x padding
	printf -v padding %8192s ""
	set_param backlog_kb 256
	stalled_record "${dwarf[@]}"
	diag "$(report '.warnings[].message')"
	set_param backlog_kb "$(report '.events[0].needed_backlog_kb')"
	stalled_record "${dwarf[@]}"
	check_report "the advice holds for DWARF stacks too" 0 \
		.events[0].ledger.merged 0
}

# After a reboot, the ids of an old file are those of other events.
test_other_boot() {
	local old new

	perf_record --synth=no -e $EVENT -c 1000000 -- spin 20M
	tool verify --save "$DATA"
	mv "$DATA" "$TMP/old" && mv "$DATA.receipt" "$TMP/old.receipt"
	cp "$TMP/old.receipt" "$TMP/kept"
	old=$(event_ids | tail -n 1)
	perf_record --synth=no -e $EVENT -c 1000000 -- spin 20M
	new=$(event_ids | tail -n 1)
	awk -v by=$((new - old)) '{ $1 = "id=" (substr($1, 4) - by); print }' \
		"$BOOKS/events" >"$TMP/rebooted"

	tool verify --save --ledger "$TMP/rebooted" "$TMP/old"
	check_report "a file of an earlier boot goes by its receipt" 0 \
		"$VERDICT" "complete receipt"
	check "which --save keeps" cmp "$TMP/kept" "$TMP/old.receipt"
	rm "$TMP/old.receipt"
	tool verify --ledger "$TMP/rebooted" "$TMP/old"
	check_match "without it, equal counts under its ids prove nothing" \
		"^4 .*another boot" "$status $(report '.problems[].message')"
}

# check_names NAME FILE...: two checks. Each job runs under its own name.
check_names() {
	local file weight

	tool verify "${@:2}"
	weight=$(for file in "${@:2}"; do
		perf script -i "$file" -F comm,period 2>/dev/null
	done | awk '$1 ~ /^:/ { sum += $2 } END { printf "%.0f", sum }')
	diag "nameless in perf script: $weight of $(report '.events[0].weight')"
	check_within "$1: the unnamed weight is what perf script leaves nameless" \
		"$weight" "$(report '.events[0].unnamed_weight')" 4000000
	check_report "$1: all samples are there, and the verdict follows the names" \
		$((weight > 4000000)) '.source, .problems[].code' \
		"ledger$( ((weight > 4000000)) && echo ' unnamed')"
}

test_names() {
	# Samples with no period cannot be merged, so they take many rounds.
	perf_record --synth=no -m 2 -e $EVENT -c 200000 -- stalled_jobs 4 100M
	check_names "a stall" "$DATA"

	# perf names a file by the hundredth of a second, hence the last sleep.
	# shellcheck disable=SC2016 # for that shell
	perf_record -m 2 -e $EVENT -c 200000 --switch-output=signal -- sh -c '
		sleep 0.1; kill -STOP $PPID; spin 200M; kill -USR2 $PPID
		kill -CONT $PPID; spin 100M; sleep 0.1'
	check_names "--switch-output" "$DATA".2*
	check_eq "which made two files" 2 "$(report .recording.files)"
}

need_tool
plan 22
skip_kernel_symbols
test_sound
test_container
scoped test_throttled
test_names
scoped test_other_boot
scoped test_advice
finish
