#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf record -F keeps its rate and gives a true profile
# runs: host-safe
# also: 6.1 latest zen2
# variants: borrow throttle
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

# samples_by_tenth PATTERN: the samples in each whole tenth of a second, from the
# first that matches on.
samples_by_tenth() {
	awk -v first="$1" '!start && $0 ~ first { start = $1 + 0 }
		start { tenth = int(($1 - start) * 10); n[tenth]++ }
		END { for (i = 0; i < tenth; i++) print n[i] + 0 }' "$SAMPLES"
}

plan 8
skip_kernel_symbols
stay_on_one_cpu
check "perf record runs" perf_record -e "$SAMPLED/cycles/u" -F 2000 \
	spin -t 450 7070k 3030k
list_samples time,ip,sym
# The exec is mostly in the kernel, where the event does not count.
mapfile -t tenths < <(samples_by_tenth .)
check_within "the rate holds from the start" 200 "${tenths[0]:-}" \
	$((10 + 2 * KERNEL_PERCENT))%
mapfile -t tenths < <(samples_by_tenth hot_a)
for i in 0 1 2 3; do
	check_within "the rate holds in the loop's tenth $i" 200 "${tenths[i]:-}" 10%
done
perf_report
check_within "hot_a has its 70%" 70 "$(report_share hot_a)" 2
check_within "hot_b has its 30%" 30 "$(report_share hot_b)" 2
finish
