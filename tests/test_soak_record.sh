#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Half an hour of perf record -a with random stalls loses nothing
# runs: rig-only
# only: soak
# boot: --parallel --smp 3 --append slub_debug=F
# timeout: 2400
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/memory.sh"
. "$(dirname "$0")/lib/stall.sh"

DURATION=${ZENPMU_SECONDS:-1800}
WARM_UP=20
THIRD_CPU=/sys/devices/system/cpu/cpu2/online
# With the sampler, half as many again as there are counters.
COUNTED=$(printf 'zenpmu/event=%s/,' 0xc0 0x76 0xc1 0xc2 0xc3 0xc4 0xc8 0xd1)

# It starts no process, whose records would fill a stalled ring's last quarter.
work_lightly() {
	local i

	while nap 0.1; do
		for ((i = 0; i < 100; i++)); do :; done
	done
}

# The recording goes through a pipe, and only its statistics are kept.
start_perf() {
	background work_lightly
	taskset -pc 1 $! >/dev/null
	background perf stat -x ';' -o "$STAT" -e "${COUNTED%,}" -p $!
	counter=$!
	mkfifo "$TMP/pipe"
	background tally_recording
	tallier=$!
	background record
	recorder=$!
	wait_until 120 at_least 100 ledger_delta emitted ||
		bail "perf record does not sample: $(<"$TMP/record.err")"
}

record() {
	exec perf record -q -a -g -m 16 -c 50000 --period -B -N --no-bpf-event \
		--synth=no -e zenpmu/instructions/ -o - \
		>"$TMP/pipe" 2>"$TMP/record.err"
}

tally_recording() {
	exec perf report --stats -i - <"$TMP/pipe" >"$TMP/stats" 2>&1
}

# nap_up_to MILLISECONDS
nap_up_to() {
	local seconds ms=$((RANDOM % $1 + 1))

	printf -v seconds %d.%03d $((ms / 1000)) $((ms % 1000))
	nap "$seconds"
}

# stall_for SECONDS: counts the stalls in $stalls.
stall_for() {
	local end=$((SECONDS + $1))

	for ((stalls = 0; SECONDS < end; stalls++)); do
		kill -s STOP "$recorder"
		((RANDOM % 2)) || put "$THIRD_CPU" 0
		nap_up_to $((RANDOM % 50 ? 3000 : 20000))
		kill -s CONT "$recorder"
		put "$THIRD_CPU" 1
		nap_up_to 1000
	done
}

records() {
	awk -v type="$1" '$1 ~ type && $2 == "events:" && !n { n = $3 }
			  END { print n + 0 }' "$TMP/stats"
}

plan 10
RANDOM=${ZENPMU_SEED:=1}
diag "seed $ZENPMU_SEED"
skip_kernel_symbols
set_file "$THIRD_CPU" 1
set_param backlog_kb 128
start_perf
stall_for "$WARM_UP"
memory_mark
stall_for "$DURATION"
check_memory_is_flat "$stalls"

stop "$counter" INT
stop "$recorder" INT
wait "$tallier"
diag "$stalls stalls, $(ledger_delta accepted) overflows," \
	"$(ledger_delta replayed) replayed, $(ledger_delta merged) merged"
check_ge "the drain was at work" "$stalls" "$(ledger_delta replayed)"
check_eq "nothing is dropped" 0 "$(ledger_delta dropped)"
check_eq "the recording has no LOST record" 0 "$(records ^LOST)"
check_eq "and every sample that was emitted" "$(ledger_delta emitted)" \
	"$(records ^SAMPLE)"
check_range "the counting events took turns" 10 95 "$(stat_running 1)"
check_within "and their estimates keep the model's ratio" \
	$(($(stat_count 1) / 5)) "$(stat_count 4)" 10%
finish
