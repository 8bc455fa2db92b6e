# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Stopping the stock perf record while progs/stalled_jobs.c runs, and judging
# what it wrote. Source it after driver.sh.

# The figures of the last read_script or read_report; stall.awk names them.
declare -A figure
jobs=10
job_instructions=100000000

# record_marked PMU [RECORD_OPTION]... -- COMMAND...: the books are marked first.
record_marked() {
	live_settles 5
	ledger_mark
	perf_record -e "$1/instructions/u" "${@:2}" || bail "perf record failed on $1"
}

# record_stalled PMU [RECORD_OPTION]... -- [JOBS_OPTION]...
record_stalled() {
	local options=() pmu=$1

	while shift && [[ $1 != -- ]]; do
		options+=("$1")
	done
	record_marked "$pmu" "${options[@]}" -- \
		stalled_jobs "${@:2}" "$jobs" "$job_instructions"
}

is_zombie() {
	[[ $(<"/proc/$1/stat") == *") Z "* ]]
}

# perf record polls once it has enabled its events and read its rings.
is_polling() {
	[[ -e /proc/$1 ]] || bail "perf has ended: $(<"$TMP/record.err")"
	[[ $(<"/proc/$1/syscall") == "7 "* ]]
}

# stall PID: stop that perf between two of its rounds.
stall() {
	wait_until 60 is_polling "$1" || bail "perf is not recording"
	kill -s STOP "$1"
	wait_until 5 is_stopped "$1" || bail "perf does not stop"
}

resume_after_exit() {
	local perf workload

	read -r perf workload <"$1" || return
	wait_until 5 is_zombie "$workload"
	kill -s CONT "$perf"
}

# record_resumed_late PMU [RECORD_OPTION]...
record_resumed_late() {
	[[ -p $TMP/pids ]] || mkfifo "$TMP/pids"
	background resume_after_exit "$TMP/pids"
	record_stalled "$@" -- -k >"$TMP/pids"
}

# set_figures COMMAND...: from the "name value" lines that it prints.
set_figures() {
	local name value

	figure=()
	while read -r name value; do
		figure[$name]=$value
	done < <("$@")
	diag "${figure[summary]}"
}

# read_figures script|report: from what that command left in $TMP.
read_figures() {
	set_figures awk -v jobs="$jobs" -v instructions="$job_instructions" \
		-v form="$1" -f "$TEST_LIB/stall.awk" "$TMP/$1"
}

# read_script: of $DATA, or of the files that --switch-output made of it.
read_script() {
	local file

	for file in "$DATA" "$DATA".[0-9]*; do
		[[ ! -e $file ]] || perf script -i "$file" --hide-call-graph \
			-F comm,period,ip,sym,dso 2>"$TMP/script.err" ||
			bail "perf script failed: $(<"$TMP/script.err")"
	done >"$TMP/script"
	read_figures script
}

read_report() {
	perf report -i "$DATA" --stdio --quiet --no-children -g none \
		--sort comm,symbol,dso -F period,comm,symbol,dso \
		>"$TMP/report" 2>"$TMP/report.err" ||
		bail "perf report failed: $(<"$TMP/report.err")"
	read_figures report
}

# record_counts TYPE...: how many records of each type $DATA has, on one line.
# For LOST_SAMPLES it is the samples that PERF_FORMAT_LOST reported.
record_counts() {
	perf report -i "$DATA" --stats | awk -v types="$*" '
		$1 == "TOTAL" { valid = 1 }
		/ stats:$/ { of_event = !/^Aggregated/ }
		$2 == "events:" && of_event == ($1 == "LOST_SAMPLES") { n[$1] += $3 }
		END {
			for (i = 1; valid && i <= split(types, type); i++)
				printf "%s%d", (i > 1 ? " " : ""), n[type[i]]
			print ""
		}'
}

# recorded_losses: LOST records, and what PERF_FORMAT_LOST said at the end.
recorded_losses() {
	perf report -i "$DATA" --stats | awk '
		$1 == "TOTAL" { valid = 1 }
		$1 ~ /^LOST/ { n += $3 }
		END { if (valid) print n + 0 }'
}

# check_true_shares READER: two checks of the figures that it gave.
check_true_shares() {
	check_le "$1: each function is within 2 points of its share" \
		2 "${figure[function_error]}"
	check_le "$1: so is each process, by name" 2 "${figure[job_error]}"
}

# check_file_has_all_samples: two checks, after read_script.
check_file_has_all_samples() {
	diag "merged $(ledger_delta merged)," \
		"stacks omitted $(ledger_delta stack_omitted)"
	check_eq "no LOST record, no lost sample and no drop" "0 0" \
		"$(recorded_losses) $(ledger_delta dropped)"
	check_eq "the file has the samples and the weight that were emitted" \
		"$(ledger_delta emitted) $(ledger_delta period_emitted)" \
		"${figure[samples]} ${figure[weight]}"
}

# check_file_is_whole: those two, and a third.
check_file_is_whole() {
	check_file_has_all_samples
	check_range "the jobs' weight is all there, under their names" \
		98 102 "${figure[named]}"
}

# check_cpu_fails: one check, of a recording on cpu.
check_cpu_fails() {
	read_script
	((figure[samples])) || bail "cpu's recording has no sample"
	check_le "cpu keeps less than half of the jobs' weight" \
		50 "${figure[named]}"
}

# check_stalled_record RECORD_OPTION...: eight checks.
check_stalled_record() {
	record_stalled zenpmu "$@" --
	read_script
	check_file_is_whole
	check_true_shares "perf script"
	read_report
	check_true_shares "perf report"

	record_stalled cpu "$@" --
	check_cpu_fails
}
