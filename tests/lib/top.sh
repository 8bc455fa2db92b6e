# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running perf top and reading its screens.

# hot_a's percentage of the two hot functions, on the latest screen.
top_share() {
	awk '$NF == "hot_a" { a = $1 + 0 } $NF == "hot_b" { b = $1 + 0 }
		END { if (a + b > 50) print 100 * a / (a + b) }' "$TMP/top"
}

shows_profile() {
	nap 0.3
	share=$(top_share)
	is_within 70 "$share" 2
}

# perf top wants a stdin that stays open.
run_top() {
	exec stdbuf -oL perf top --stdio -d 1 -K --no-bpf-event -C 0 "$@" \
		>>"$TMP/top" 2>&1 <> <(:)
}

is_showing() {
	[[ $(<"$TMP/top") == *PerfTop* ]]
}

# check_top OPTION...: it shows a known profile. Two checks.
check_top() {
	: >"$TMP/top"
	background run_top "$@"
	check "perf top starts" wait_until 30 is_showing
	# It has to exec on CPU 0, or perf top never learns what it has mapped.
	background taskset -c 0 spin -r 0 7070k 3030k
	wait_until 10 shows_profile
	check_within "it shows 70% and 30%" 70 "$share" 2
}
