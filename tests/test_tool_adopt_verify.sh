#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu verify holds a plain perf record's file against the ledger
# runs: rig-only

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

VERDICT='.verdict, .source, .problems[].code, .advice[].code'
HOW='.events[] | .pmu, .ledger.adopted > 0'

# record RECORD_ARGUMENT...
record() {
	ledger_mark
	perf_record --synth=no "$@"
	tool verify "$DATA"
}

test_samples() {
	# shellcheck disable=SC2016 # for that shell
	record -a -m 4 -- sh -c 'kill -STOP $PPID; spin 300M; kill -CONT $PPID'
	check_report "the default event and perf's dummy, through a stall" 0 \
		"$VERDICT, .events[].delivered, .events[].ledger.replayed > 0" \
		"complete ledger $(ledger_delta emitted) true"

	record -e cpu/instructions/u,cpu-clock,task-clock -- spin 30M
	check_report "three PMUs in one file" 0 "$VERDICT, ($HOW)" \
		"complete ledger cpu true software true software true"
	tool verify --save "$DATA"
	chmod a+r "$DATA"
	capture setpriv --reuid 65534 zenpmu verify --json "$DATA"
	check_report "and by its receipt" 0 "$VERDICT" "complete receipt"
	rm "$DATA.receipt"

	# Without one sample, nothing would tie the file to the ledger.
	record -e cpu-clock:k -- sh -c 'spin 50M; head -c 8M /dev/zero >/dev/null'
	check_report "the time that a clock excludes is not called unfinished" 0 \
		"$VERDICT, .warnings[].code, .events[].coverage" \
		"complete ledger null"
	record --no-timestamp -e cpu-clock -- spin 10M
	check_report "without times, the counts tie it to the ledger" 0 \
		"$VERDICT" "complete ledger"
}

need_tool
plan 6
skip_kernel_symbols
stay_on_one_cpu
will_adopt
tool adopt samples
test_samples
tool adopt all
record -e instructions:u -c 1000000 -- spin 20M
check_report "a plain event on zenpmu's counters" 0 \
	"$VERDICT, ($HOW, .delivered)" "complete ledger cpu false 20"
finish
