#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf report shows what a rate limit skips and what a full backlog drops
# runs: rig-only
# also: 6.1/borrow latest/borrow
# variants: borrow
#
# Without --period, no other sample can carry the weight of these.
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/stall.sh"

# record_losses PMU RECORD_ARGUMENT...
record_losses() {
	record_marked "$@"
	read -r samples lost lost_records throttles \
		< <(record_counts SAMPLE LOST_SAMPLES LOST THROTTLE)
	diag "$1: $samples samples, $lost lost," \
		"$lost_records LOST and $throttles THROTTLE records"
}

# Five times the rate that either driver allows.
test_rate_limit() {
	local arguments=(-c 2000 -- spin 20M) due=10000

	# The debug kernel is too slow to reach the usual limit.
	((KERNEL_COST == 1)) || set_kernel_sample_rate $((100000 / KERNEL_COST))
	record_losses cpu "${arguments[@]}"
	check_ge "cpu writes THROTTLE records" 1 "$throttles"
	record_losses zenpmu "${arguments[@]}"
	check_range "zenpmu is past its limit too" 1 $((due * 3 / 4)) "$samples"
	if in_variant borrow; then
		check_ge "the file shows it" 1 $((lost + throttles))
	else
		check_within "the lost samples make up the rest" "$due" \
			$((samples + lost)) 2%
	fi
}

# A LOST record needs a later record to precede, so the work goes on.
test_full_backlog() {
	local pmu due=2100

	set_param backlog_kb 16
	for pmu in cpu zenpmu; do
		# shellcheck disable=SC2016 # for that shell
		record_losses $pmu -m 4 -c 100000 -- sh -c 'kill -STOP $PPID
			spin 200M; kill -CONT $PPID; sleep 0.1; spin 10M'
		check_ge "$pmu: the file has a LOST record" 1 "$lost_records"
		check_within "$pmu: the lost samples make up the rest" "$due" \
			$((samples + lost)) 2%
	done
	check_eq "they are the ledger's drops" "$(ledger_delta dropped)" "$lost"
}

plan 8
skip_kernel_symbols
stay_on_one_cpu
scoped test_rate_limit
test_full_backlog
finish
