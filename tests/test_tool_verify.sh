#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu verify holds what this perf writes against the driver's ledger
# runs: host-safe
# also: 6.1 latest
# timeout: 400
# variants: borrow

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

VERDICT='.verdict, .source, .problems[].code, .warnings[].code'
EVENT=zenpmu/instructions/u
QUICK=(--synth=no -c 1000000)

# stalled_record EVENT [LATER_COMMANDS]: perf sleeps through many rings of samples.
stalled_record() {
	ledger_mark
	# shellcheck disable=SC2016 # for that shell
	perf_record --synth=no -m 4 -e "$1" -c 200000 -P -- \
		sh -c 'kill -STOP $PPID; spin -c 0 400M; kill -CONT $PPID;'"${2-}"
	tool verify "$DATA"
}

test_formats() {
	perf_record "${QUICK[@]}" -z -e $EVENT,zenpmu/branches/u -- spin 50M
	tool verify --save "$DATA"
	check_report "-z, two events: each gets its own samples" 0 \
		"$VERDICT, .recording.compressed, .events[].delivered" \
		"complete ledger true 50 10"
	check_range "they cover the count, but for the unfinished period" \
		98 100 "$(report '.events[0].coverage * 100')"
	chmod a+r "$DATA"
	capture setpriv --reuid 65534 zenpmu verify --json "$DATA"
	check_report "who cannot read the ledger goes by the receipt" 0 \
		"$VERDICT" "complete receipt"
	rm "$DATA.receipt"

	ledger_mark
	perf_record --synth=no -a -g --threads -e zenpmu/cycles/ -- spin 50M
	tool verify "$DATA"
	check_report "--threads, the whole host, by frequency" 0 \
		".verdict, .recording.format, .events[].delivered" \
		"complete directory $(ledger_delta emitted)"
	rm -r "$DATA"

	tool verify - < <(perf record -q --no-bpf-event "${QUICK[@]}" -o - \
		-e $EVENT spin 50M)
	check_report "straight from a pipe" 0 "$VERDICT, .events[].delivered" \
		"complete ledger 50"

	perf_record "${QUICK[@]}" -e $EVENT -- spin 5M
	touch -d 2001-01-01 "$DATA"
	tool verify "$DATA"
	check_report "its times tie a file to the ledger, whatever its date" 0 \
		"$VERDICT" "complete ledger"
	perf_record "${QUICK[@]}" --no-timestamp -e $EVENT -- spin 5M
	touch -d 2001-01-01 "$DATA"
	tool verify - <"$DATA"
	check_report "with no times, a file from before the boot is a stranger" \
		4 "$VERDICT" "unverified file no_ledger"
}

test_stalls() {
	set_param backlog_kb 64
	stalled_record $EVENT
	check_report "merged samples are not missing, but get a warning" 0 \
		"$VERDICT, .events[].ledger.merged" \
		"complete ledger merged $(ledger_delta merged)"
	diag "$(report '.warnings[].message')"
	check_ge "and still cover the count" 99 \
		"$(report '.events[0].coverage * 100')"
	tool verify --timeline "$DATA"
	check_match "the timeline shows a ringful live, and the rest merged" \
		'^-{4,12}[rm]*m{30}[rm -]*$' "$(report '.timeline.cpus[0].cells')"
	tool expand --force "$DATA" "$TMP/expanded"
	check_eq "expanded, they are one sample for each period again" \
		$(($(ledger_delta period_emitted) / 200000)) \
		"$(perf script -i "$TMP/expanded" -F period | grep -cw 200000)"

	set_param backlog_kb 16
	stalled_record $EVENT
	tool verify --timeline "$DATA"
	check_match "the stretches between few merged samples are not shown as live" \
		'^-{4,14}r*m{45,}[r -]*$' "$(report '.timeline.cpus[0].cells')"

	set_param backlog_kb 64
	stalled_record zenpmu/instructions,steady/u
	check_report "dropped samples are missing" 1 \
		".verdict, .problems[0].code, .events[].ledger.dropped" \
		"incomplete dropped $(ledger_delta dropped)"
	check_within "the coverage is the share that arrived" \
		$((100 * $(ledger_delta emitted) / $(ledger_delta accepted))) \
		"$(report '.events[0].coverage * 100')" 1.5
	tool verify --save "$DATA"
	chmod a+r "$DATA"
	check_match "a receipt keeps the timeline: live, replayed, and then lost" \
		$'\n''CPU 0 +\|-{4,12}r{10,}X{20,}[r -]*\|' \
		"$(setpriv --reuid 65534 zenpmu verify --timeline "$DATA")"
	rm "$DATA.receipt"
}

test_cpu() {
	perf_record "${QUICK[@]}" -e instructions:u -- spin 50M
	tool verify "$DATA"
	check_report "a recording made with cpu goes by its own account" 0 \
		"$VERDICT, .events[].pmu, .events[].delivered" "complete file cpu 50"
	check_match "and is told of adoption" "zenpmu adopt samples" \
		"$(report '.advice[].message')"
	# A LOST record comes only with a later sample.
	stalled_record instructions:u "sleep 0.05; spin 1M"
	check_report "and its losses show" 1 "$VERDICT" "incomplete file lost"
	check_within "with their number" 2000 \
		"$(report '.events[0] | .delivered + .lost')" 2%
	check_match "and their place" $'\n''all +\|-{4,16}X{30,}' \
		"$(zenpmu verify --timeline=sum "$DATA")"
}

need_tool
plan 20
skip_kernel_symbols
stay_on_one_cpu
test_formats
test_stalls
test_cpu
finish
