# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # shares stall.sh's variables
#
# Attaching the stock perf record to progs/thread_pool.c, and judging what it
# wrote. Source it after stall.sh.

# The command that both are started through, such as setpriv.
launcher=()
# What each busy thread retires in a round.
load=()

# start_pool ARGUMENT...: its pid is left in $pool.
start_pool() {
	exec {to_pool}<> <(:) {from_pool}<> <(:)
	background run_pool "$@"
	pool=$!
	await_pool || bail "thread_pool did not start"
}

run_pool() {
	exec "${launcher[@]}" thread_pool "$@" <&"$to_pool" >&"$from_pool"
}

await_pool() {
	read -r -t 30 -u "$from_pool" _
}

# add_load THREADS INSTRUCTIONS
add_load() {
	local i

	for ((i = 0; i < $1; i++)); do
		load+=("$2")
	done
}

run_recorder() {
	exec "${launcher[@]}" perf record -o "$DATA" -B -N --no-bpf-event \
		-p "$pool" -e "$1/instructions/u" "${@:2}" 2>"$TMP/record.err"
}

# record_pool stalled|prompt PMU [RECORD_OPTION]...: one round. Fails if perf or
# the pool does not live through it.
record_pool() {
	local recorder status

	live_settles 5
	ledger_mark
	rm -f "$DATA"
	background run_recorder "${@:2}"
	recorder=$!
	stall "$recorder"
	[[ $1 == stalled ]] || kill -s CONT "$recorder"
	echo "${load[*]}" >&"$to_pool"
	await_pool || return
	kill -s CONT "$recorder"
	nap 0.3
	stop "$recorder" INT
	status=$?
	# perf ends itself with the signal, once it has finished the file.
	((status == 0 || status == 130)) && return
	diag "perf's status is $status: $(<"$TMP/record.err")"
	return 1
}

# read_pool: fill $figure from $DATA; pool.awk names the figures.
read_pool() {
	perf script -i "$DATA" --force --hide-call-graph -F comm,period,ip,sym \
		>"$TMP/script" 2>"$TMP/script.err" ||
		bail "perf script failed: $(<"$TMP/script.err")"
	set_figures awk -v busy="${load[*]}" -f "$TEST_LIB/pool.awk" "$TMP/script"
}

# check_pool_is_whole: three checks, after read_pool.
check_pool_is_whole() {
	check_eq "nothing is dropped, and the file has the emitted weight" \
		"0 $(ledger_delta period_emitted)" \
		"$(ledger_delta dropped) ${figure[weight]}"
	check_range "the busy threads' weight is all there" 98 102 "${figure[named]}"
	check_le "each is within 2 points of its share" 2 "${figure[thread_error]}"
}

# check_cpu_loses_pool RECORD_OPTION...: one check.
check_cpu_loses_pool() {
	record_pool stalled cpu "$@" || bail "the recording on cpu failed"
	read_pool
	check_range "cpu keeps less than half of that weight" 0.01 50 "${figure[named]}"
}
