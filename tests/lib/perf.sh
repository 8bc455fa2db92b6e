# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running the stock perf and reading what it prints.

# The file that the stat_* readers look at: the output of perf stat -x ';'.
STAT=$TMP/stat.csv
# The file that perf_record writes and the other helpers read.
DATA=$TMP/perf.data
# perf's default of 4,000 Hz can fall into step with the tick. One sample in
# sixteen is then of the timer's interrupt.
# shellcheck disable=SC2034 # for the tests
OFF_TICK_HZ=3989

# perf_stat ARGUMENT...
perf_stat() {
	: >"$STAT"
	perf stat -x ';' -o "$STAT" "$@"
}

# stat_column COLUMN EVENT: EVENT is a name as perf prints it, which gives a
# line for each row of that name, or a row's number from 1. Columns for the
# CPU (-A), the time (-I) and the cgroup (-G) may come before and after the
# name, so the others are found from the percentage.
stat_column() {
	local line row=0 found=1 count percent
	local shape='([^;]+);[^;]*;([^;]*[a-z][^;]*);([^;]*;)?'

	shape+='([0-9]+);([0-9]+\.[0-9]+)(;|$)'
	while read -r line; do
		[[ $line =~ $shape ]] || continue
		((++row))
		[[ $2 == "$row" || $2 == "${BASH_REMATCH[2]}" ]] || continue
		# shellcheck disable=SC2034 # read through $1
		count=${BASH_REMATCH[1]} percent=${BASH_REMATCH[5]}
		echo "${!1}"
		found=0
	done <"$STAT"
	return "$found"
}

# stat_count EVENT: a number, "<not counted>" or "<not supported>".
stat_count() {
	stat_column count "$1"
}

# stat_running EVENT: its time on a counter, as a percentage of the time enabled.
stat_running() {
	stat_column percent "$1"
}

# perf_record ARGUMENT...: without the build ids and the BPF side-band thread,
# which take long under emulation. Its messages show only if it fails.
perf_record() {
	rm -f "$DATA"
	perf record -o "$DATA" --no-buildid --no-buildid-cache --no-bpf-event \
		"$@" 2>"$TMP/record.err" && return
	diag "$(<"$TMP/record.err")"
	return 1
}

# recorded TYPE: the number of SAMPLE, LOST, FORK... records in $DATA.
recorded() {
	perf report -i "$DATA" --stats | awk -v type="$1" '
		$1 == "TOTAL" { valid = 1 }
		$1 == type && $2 == "events:" && !n { n = $3 }
		END { if (!valid) exit 1; print n + 0 }'
}

# perf_report [SORT_KEY]: a flat profile by period, for report_share.
perf_report() {
	perf report -i "$DATA" --stdio --quiet --no-children -g none \
		--sort "${1:-symbol}" >"$TMP/report"
}

# report_share NAME: its percentage in the last perf_report.
report_share() {
	local share rest

	while read -r share rest; do
		[[ " $rest " == *" $1 "* ]] && echo "${share%\%}" && return
	done <"$TMP/report"
	return 1
}

# check_seventy_thirty: three checks of a recording of "spin 7070k 3030k" that
# includes the kernel, whose share comes out of both functions'.
check_seventy_thirty() {
	local a b

	perf_report symbol
	a=$(report_share hot_a) b=$(report_share hot_b)
	check_within "hot_a has its share" 70 "$a" $((3 + 2 * KERNEL_PERCENT))
	check_within "hot_b has its share" 30 "$b" $((3 + KERNEL_PERCENT))
	check_within "hot_a has 70% of the two" 70 \
		"$(awk -v a="$a" -v b="$b" 'BEGIN { print 100 * a / (a + b) }')" 2
}

# stay_on_one_cpu: this shell and all that it starts. perf record has an event
# for each CPU, and each tunes its own frequency and has its own period left.
stay_on_one_cpu() {
	taskset -pc 0 $$ >/dev/null || bail "cannot move to CPU 0"
}

# skip_kernel_symbols: for a test that needs none. Reading them is nine tenths
# of what a perf record costs under emulation.
skip_kernel_symbols() {
	! in_rig || set_sysctl kernel.kptr_restrict 2
}
