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

# run_exporter PMU: set $exported_count, over a perf stat of that PMU beside it.
# Its eight events take turns, and it exports them unscaled.
run_exporter() {
	local before

	mark_events
	background prometheus-node-exporter --collector.disable-defaults \
		--collector.perf --collector.perf.cpus=0 \
		--collector.perf.disable-software-profilers \
		--collector.perf.disable-cache-profilers \
		--web.listen-address="127.0.0.1:$PORT" 2>"$TMP/exporter"
	wait_until 30 exported >/dev/null || bail "no metrics: $(<"$TMP/exporter")"
	before=$(exported)
	perf_stat -C 0 -e "$1/instructions/u" spin -c 0 2G
	exported_count=$(($(exported) - before))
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
scoped run_exporter cpu
on_cpu=$exported_count

setting=all
switch_adopt all
check_client PAPI own 800 1% papi_cycles_per_thousand
check_client gprofng own 75 1 gprofng_share
check_client bpftrace own $((200 * KERNEL_COST)) $((2 + KERNEL_PERCENT))% bpftrace_hits
scoped run_exporter zenpmu
check_within "node_exporter counts what it does on cpu" "$on_cpu" "$exported_count" \
	$((20 + KERNEL_PERCENT))%
check_within "beside an event that names zenpmu" 2000000000 "$(stat_count 1)" \
	$((2 + KERNEL_PERCENT))%
check_ge "all on zenpmu's counters" 9 "$(new_events config mode=own | wc -l)"
finish
