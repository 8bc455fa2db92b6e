# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # shares stall.sh's variables
#
# The ways in which a stall of perf record ends, for each of its ways of reading
# and writing. Some jobs of progs/stalled_jobs.c exit during the stall, and the
# rest live as long as the workload. Source it after stall.sh.

. "$TEST_LIB/tool.sh"

# Jobs 0, 3, 6 and 9, so that each CPU has both kinds.
alive_every=3
job_instructions=50000000
exec {from_workload}<> <(:) {control}<> <(:)

# run_perf PMU RECORD_OPTION...: a later -o outranks the first. With "-o -",
# perf sends its workload's output to stderr, so the pids come by another way.
run_perf() {
	exec perf record -o "$DATA" -B -N --no-bpf-event -e "$1/instructions/u" \
		"${@:2}" -- sh -c 'exec "$@" >&3' sh \
		stalled_jobs -a "$alive_every" -k -w "$jobs" "$job_instructions" \
		3>&"$from_workload" >"$TMP/stream" 2>"$TMP/record.err"
}

# end_stall ENDING PERF WORKLOAD
end_stall() {
	case $1 in
	exited)
		kill "$3"
		wait_until 5 is_zombie "$3"
		kill -s CONT "$2"
		;;
	interrupted)
		kill -s INT "$2"
		kill -s CONT "$2"
		;;
	told_to_stop)
		echo stop >&"$control"
		kill -s CONT "$2"
		;;
	resumed)
		kill -s CONT "$2"
		nap 0.5
		kill -s INT "$2"
		;;
	*) bail "no ending is called '$1'" ;;
	esac
}

# record_ending PMU ENDING RECORD_OPTION...: just before the end, perf is given
# the order that its options make it listen for.
record_ending() {
	local perf workload

	live_settles 5
	ledger_mark
	rm -rf "$DATA" "$DATA".*
	# A perf that was already ending has left its order unread.
	while read -r -t 0 -u "$control"; do
		read -r -u "$control" _
	done
	background run_perf "$1" "${@:3}"
	read -r -t 60 -u "$from_workload" perf workload ||
		bail "the jobs did not run: $(<"$TMP/record.err")"
	case "$2 ${*:3}" in
	told_to_stop*) ;;
	*--switch-output*) ln "$DATA" "$DATA.0" && kill -s USR2 "$perf" ;;
	*--control*) echo disable >&"$control" ;;
	esac
	end_stall "$2" "$perf" "$workload"
	# perf ends itself with the signal that ended it or its workload.
	wait "$perf" 2>/dev/null
	[[ $? == @(0|130|143) ]] || bail "perf failed: $(<"$TMP/record.err")"
	[[ ! -s $TMP/stream ]] || mv "$TMP/stream" "$DATA"
	# perf names its files by the time, to a hundredth of a second. If it ends
	# that soon after a switch, the last takes the place of the first.
	[[ ! -e $DATA.0 || $(stat -c %h "$DATA.0") == 1 ]] || rm "$DATA.0"
}

# unnamed_percent: of the jobs' weight, by zenpmu verify.
unnamed_percent() {
	local file files=()

	for file in "$DATA" "$DATA".[0-9]*; do
		[[ ! -e $file ]] || files+=("$file")
	done
	tool verify "${files[@]}"
	report "([.events[].unnamed_weight] | add) * 100 / $((jobs * job_instructions))"
}

check_names() {
	local name="$1: names are kept, or verify says how much weight lost them"

	if is_within 100 "${figure[named]}" 2; then
		pass "$name"
	else
		check_within "$name" "${figure[unnamed]}" "$(unnamed_percent)" 2
	fi
}

# After --aio's last read, samples may be left in the ring or in the backlog.
check_aio() {
	local lost

	lost=$(record_counts LOST_SAMPLES)
	diag "perf reports $lost lost samples"
	check_ge "$1: each overflow is in the file, merged, or reported as lost" \
		"$(ledger_delta accepted)" \
		$((figure[samples] + $(ledger_delta merged) + lost))
	if ((lost == 0)); then
		check_names "$1"
	else
		check_le "$1: what arrived has its names" 2 "${figure[unnamed]}"
	fi
}

# check_reader ENDING RECORD_OPTION...: three checks.
check_reader() {
	local options=("${@:2}" -g -m 8 -c 200000 --period) name=${*:2}

	record_ending zenpmu "$1" "${options[@]}"
	is_within $((jobs * job_instructions)) \
		$(($(ledger_delta accepted) * 200000)) 2% ||
		bail "$name: the events did not run through all of the jobs"
	# In a stream, perf script prints no symbols for a PMU of a dynamic type.
	if [[ $name == *"-o -"* ]]; then
		read_report
	else
		read_script
	fi
	if [[ $name == *--aio* ]]; then
		check_aio "$name"
	else
		check_eq "$name: all of the weight arrives, and none is dropped" \
			"$(($(ledger_delta accepted) * 200000)) 0" \
			"${figure[weight]} $(ledger_delta dropped)"
		check_names "$name"
	fi
	record_ending cpu "$1" "${options[@]}"
	check_cpu_fails
}

# check_readers ENDING [RECORD_OPTION]...: eighteen checks.
check_readers() {
	check_reader "$@" --threads
	check_reader "$@" -z
	check_reader "$@" -o -
	check_reader "$@" --switch-output=signal
	check_reader "$@" --control "fd:$control"
	check_reader "$@" --aio
}
