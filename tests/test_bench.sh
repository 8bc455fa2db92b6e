#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The benchmark runs, and its JSON and its chart are whole
# runs: native
# only: all
# timeout: 900
#
# The rig counts accesses and instructions, so no figure here is a time.

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

bench() {
	"$CHECKOUT/scripts/bench" "$@"
}

# query EXPRESSION [METRIC...]: in Python, of the JSON's lines, the rows that have
# one of these metrics, and the chart's bars.
query() {
	python3 - "$TMP/bench.json" "$TMP/bench.svg" "${@:2}" <<-END
		import json, sys, xml.dom.minidom
		lines = json.load(open(sys.argv[1]))["lines"]
		rows = [l for l in lines if l["metric"] in sys.argv[3:]]
		bars = xml.dom.minidom.parse(sys.argv[2]).getElementsByTagName("rect")
		print($1)
	END
}

# targets_met METRIC...: how many are, and the figures of those that are not.
targets_met() {
	query '"%d of %d" % (sum(l["met"] for l in rows), len(rows)),
		*(l for l in rows if not l["met"])' "$@"
}

# refusal ARGUMENT...: the last line of the complaint, and the status.
refusal() {
	bench "$@" 2>&1 | tail -n 1
	echo "status ${PIPESTATUS[0]}"
}

# The cpus section would cost another boot, and adds no other kind of work.
sections=(cost sharing accuracy idle borrow adopt backlog scale memory
	intervals drain growth latency)

ktap_plan 10
bench --quick --json --chart "$TMP/bench.svg" "${sections[@]}" >"$TMP/bench.json"
check_eq "it runs" 0 $?
diag "$(query '*("%s %d" % (l["metric"], l["zenpmu"]["value"]) for l in rows)' \
	irqs_off reader_wait ring_wait)"
check_eq "every section has figures" "${sections[*]}" \
	"$(query '*dict.fromkeys(l["section"] for l in lines if l["zenpmu"]["rounds"])')"
check_eq "every target has a verdict" True \
	"$(query 'all((l["target"] is None) == (l["met"] is None) for l in lines)')"
check_eq "the targets for accesses, timers and wake-ups are met" "15 of 15" \
	"$(targets_met accesses writes timers wakeups)"
check_eq "so are the drain's for memory, a queued sample and waiting" "7 of 7" \
	"$(targets_met backlog_bytes queued_ratio irqs_off reader_wait ring_wait)"
check_eq "an adopted sample is within its target, on cpu and on cpu-clock" "True True" \
	"$(query '*(l["met"] for l in lines if l["metric"] == "instructions"
		and l["work"].startswith("One adopted"))')"
check_eq "the chart has its ground, a legend and 20 bars" 23 "$(query 'len(bars)')"
check_match "an unknown section is refused" "no section.*status 2" \
	"$(refusal nonsense)"
check_match "so is a kernel for the host" "no --kernel.*status 2" \
	"$(refusal --host --kernel 6.1)"
check_match "and a section that needs the rig" "needs the rig.*status 2" \
	"$(refusal --host latency)"
ktap_finish
