#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The guest's half of test_drain_record_redis.sh
# runs: rig-only
#
# It leaves its recordings in the working directory, for the other half to read.
. "$(dirname "$0")/../lib/driver.sh"
. "$(dirname "$0")/../lib/stall.sh"

# The default ring holds 62 of these samples, and 46 fill three quarters of it.
PAUSE_SAMPLES=54
PAUSES=4
# Some 5,000 samples: two recordings of one load agree within a point or two. It
# is a prime, or the samples would meet only a few places of a loop whose length
# shares a factor with it.
RUN_PERIOD=49999

exec {ask}<> <(:) {ack}<> <(:)

benchmark() {
	redis-benchmark -h 127.0.0.1 -q -c 1 "$@" >/dev/null ||
		bail "redis-benchmark failed"
}

answers() {
	redis-cli -h 127.0.0.1 ping &>/dev/null
}

start_redis() {
	background redis-server --bind 127.0.0.1 --save '' --dir "$TMP" --hz 1 \
		>/dev/null
	redis=$!
	wait_until 30 answers || bail "redis-server does not answer"
	benchmark -n 500 -P 100 -r 1000000 rpush list __rand_int__
}

# Three loads of about equal cost, which share little of their code.
write_keys() {
	benchmark -n 20000 -P 100 -r 100 -t set
}

sort_list() {
	benchmark -n "${1:-120}" sort list limit 0 1
}

read_list() {
	benchmark -n 352 -P 4 lrange list 0 -1
}

# instructions_of COMMAND...: how many redis-server retires meanwhile.
instructions_of() {
	background perf stat -x ';' -o "$STAT" -e cpu/instructions/u -p "$redis" \
		-D -1 --control "fd:$ask,$ack" 2>/dev/null
	tell_perf enable
	"$@"
	stop $! INT
	stat_count 1
}

tell_perf() {
	echo "$1" >&"$ask"
	read -r -t 30 -u "$ack" _ || bail "perf does not answer '$1'"
}

# start_perf NAME PMU PERIOD [OPTION]...
start_perf() {
	live_settles 5
	ledger_mark
	background perf record -q -o "$1.data" -B -N --no-bpf-event -p "$redis" \
		-e "$2/instructions/u" --call-graph dwarf -c "$3" --period \
		--control "fd:$ask,$ack" "${@:4}" 2>"$TMP/record.err"
	recorder=$!
	tell_perf ping
}

# while_stalled COMMAND...: perf has emptied its rings when it stops.
while_stalled() {
	tell_perf ping
	stall "$recorder"
	"$@"
	kill -s CONT "$recorder"
}

# three_loads [while_stalled]
three_loads() {
	write_keys
	"$@" sort_list
	read_list
}

# record_stall NAME PMU
record_stall() {
	start_perf "stall-$1" "$2" "$RUN_PERIOD"
	three_loads while_stalled
	stop "$recorder" INT
}

# record_pauses NAME PMU
record_pauses() {
	local i

	start_perf "pauses-$1" "$2" "$pause_period"
	for ((i = 0; i < PAUSES; i++)); do
		while_stalled sort_list 12
	done
	stop "$recorder" INT
}

# record_zenpmu MODE: three checks.
record_zenpmu() {
	record_stall "$1" zenpmu
	diag "$1: $(ledger_delta replayed) replayed, $(ledger_delta merged) merged"
	check_eq "$1: a stall drops nothing and omits no stack" "0 0" \
		"$(ledger_delta dropped) $(ledger_delta stack_omitted)"
	record_pauses "$1" zenpmu
	check_eq "$1: in pauses, every overflow is emitted" \
		"$(ledger_delta accepted) 0" \
		"$(ledger_delta emitted) $(ledger_delta merged)"
	check "$1: the counters were had that way" event_ids "mode=$1" sampling=1
}

plan 6
skip_kernel_symbols
start_redis
stay_on_one_cpu
taskset -apc 1 "$redis" >/dev/null
pause_period=$(($(instructions_of sort_list 12) / PAUSE_SAMPLES))

start_perf truth cpu "$RUN_PERIOD" -m 8M
three_loads
stop "$recorder" INT
record_stall cpu cpu
record_pauses cpu cpu
record_zenpmu own
live_settles 5
set_sysctl kernel.nmi_watchdog 1
record_zenpmu borrow
finish
