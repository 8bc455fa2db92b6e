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

# query EXPRESSION: in Python, of the JSON's lines and the chart's bars.
query() {
	python3 - "$TMP/bench.json" "$TMP/bench.svg" <<-END
		import json, sys, xml.dom.minidom
		lines = json.load(open(sys.argv[1]))["lines"]
		bars = xml.dom.minidom.parse(sys.argv[2]).getElementsByTagName("rect")
		print($1)
	END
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
check_eq "every section has figures" "${sections[*]}" \
	"$(query '*dict.fromkeys(l["section"] for l in lines if l["zenpmu"]["rounds"])')"
check_eq "every target has a verdict" True \
	"$(query 'all((l["target"] is None) == (l["met"] is None) for l in lines)')"
check_eq "the targets for accesses, timers and wake-ups are met" "15 of 15" \
	"$(query '"%d of %d" % (sum(met := [l["met"] for l in lines if l["metric"]
		in ("accesses", "writes", "timers", "wakeups")]), len(met))')"
check_eq "so are the drain's for memory, a queued sample and waiting" "7 of 7" \
	"$(query '"%d of %d" % (sum(met := [l["met"] for l in lines if l["metric"]
		in ("backlog_bytes", "queued_ratio", "irqs_off", "reader_wait",
		"ring_wait")]), len(met))')"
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
