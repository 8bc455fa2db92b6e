#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Clients that are not perf work unchanged under each adopt setting
# runs: rig-only
# boot: --with binutils,bpftrace,papi-tools,prometheus-node-exporter
# only: all
# timeout: 600
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"

PROBE='hardware:instructions:1000000 /comm == "spin"/ { @hits = count(); }'
PORT=19100

papi_cycles_per_thousand() {
	papi_command_line PAPI_TOT_INS PAPI_TOT_CYC | awk '
		$2 == ":" { count[$1] = $3 }
		END { print 1000 * count["PAPI_TOT_CYC"] / count["PAPI_TOT_INS"] }'
}

gprofng_share() {
	rm -rf "$TMP/test.er"
	gprofng collect app -p off -h insts,1000003 -o "$TMP/test.er" \
		two_threads >/dev/null &&
		gprofng display text -metrics e.%insts -functions "$TMP/test.er" |
		awk '$NF == "hot_a" { print $(NF - 1) }'
}

bpftrace_hits() {
	bpftrace -e "$PROBE" -c "$(type -P spin) -c 0 $((200 * KERNEL_COST))M" |
		sed -n 's/^@hits: //p'
}

# exported: node_exporter's count of CPU 0's instructions.
exported() {
	busybox wget -qO- "http://127.0.0.1:$PORT/metrics" 2>/dev/null |
		awk '/^node_perf_instructions_total{cpu="0"}/ { printf "%.0f\n", $2 }' |
		grep .
}

check_exporter() {
	local before

	busybox ip link set lo up
	background prometheus-node-exporter --collector.disable-defaults \
		--collector.perf --collector.perf.cpus=0 \
		--collector.perf.disable-software-profilers \
		--collector.perf.disable-cache-profilers \
		--collector.perf.hardware-profilers=Instructions \
		--web.listen-address="127.0.0.1:$PORT" 2>"$TMP/exporter"
	wait_until 30 exported >/dev/null || bail "no metrics: $(<"$TMP/exporter")"
	before=$(exported)
	perf_stat -e zenpmu/instructions/u spin -c 0 2G
	check_within "node_exporter counts" 2000000000 $(($(exported) - before)) \
		$((5 + KERNEL_PERCENT))%
	check_within "beside an event that names zenpmu" 2000000000 \
		"$(stat_count 1)" 1%
	check_ge "on zenpmu's counters" 1 \
		"$(event_ids state=open mode=own sampling=0 | wc -l)"
}

# check_client NAME MODE EXPECTED TOLERANCE COMMAND: two checks.
check_client() {
	mark_events
	check_within "$setting: $1" "$3" "$("$5")" "$4"
	check_eq "$setting: its events are $2" "$2" "$(new_events mode | sort -u | grep . ||
		echo untouched)"
}

plan 15
# PAPI refuses to start at Debian's default of 3, even for root.
set_sysctl kernel.perf_event_paranoid 2
setting=samples
adopt samples
check_client PAPI untouched 800 1% papi_cycles_per_thousand
check_client gprofng adopt 75 1 gprofng_share
check_client bpftrace adopt $((200 * KERNEL_COST)) $((2 + KERNEL_PERCENT))% bpftrace_hits

setting=all
switch_adopt all
check_client PAPI own 800 1% papi_cycles_per_thousand
check_client gprofng own 75 1 gprofng_share
check_client bpftrace own $((200 * KERNEL_COST)) $((2 + KERNEL_PERCENT))% bpftrace_hits
scoped check_exporter
finish
