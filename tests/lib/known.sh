# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Recording known_loads, and what perf's tools make of it. A share_of_* is the
# percentage of the first array or loop, which is truly 70, unless it says so.

# shellcheck disable=SC2034 # for the tests
PAGES=16
PERIOD=40000
INSTRUCTIONS=500000000

# record_known stall|prompt COMMAND [OPTION]...: COMMAND is record, mem or c2c.
# Every CPU is sampled, because the IBS of Linux 6.1 cannot follow a task.
record_known() {
	local command=("$2") workload=(known_loads "$INSTRUCTIONS")

	[[ $2 == record ]] || command+=(record)
	[[ $1 == prompt ]] || workload+=(stall)
	rm -f "$DATA"
	ledger_mark
	perf "${command[@]}" -o "$DATA" --no-buildid --no-bpf-event --synth=no -a \
		-c "$PERIOD" "${@:3}" "${workload[@]}" >"$TMP/record.err" 2>&1 ||
		bail "perf $2 failed: $(<"$TMP/record.err")"
}

# check_known_is_whole: one check of the last stalled recording.
check_known_is_whole() {
	local replayed

	replayed=$(ledger_delta replayed)
	diag "$(ledger_delta emitted) samples, $replayed replayed"
	check_eq "most samples have waited, and none is merged or lost" \
		"1 0 0 0 $(ledger_delta emitted)" \
		"$((2 * replayed > $(ledger_delta emitted))) $(ledger_delta merged) $(
		ledger_delta dropped) $(recorded LOST) $(recorded SAMPLE)"
}

# first_share COLUMN: of the sum of that column, in the lines that name either.
first_share() {
	awk -v column="$1" '/first/ { a += $column } /second/ { b += $column }
		END { if (a + b) print 100 * a / (a + b) }'
}

# share_of_samples: by function.
share_of_samples() {
	perf report -i "$DATA" --stdio -q -F sample,symbol 2>/dev/null |
		first_share 1
}

share_of_branches() {
	perf report -i "$DATA" --stdio -q -b --sort symbol_from 2>/dev/null |
		first_share 1
}

# By latency, as its first column is.
share_of_memory() {
	perf mem report -i "$DATA" --stdio -q --sort symbol_daddr 2>/dev/null |
		first_share 1
}

# Each array is one cache line, and the first has the most hits on modified data.
# The lines below those two are of perf and the kernel, and are left out here too.
share_of_c2c() {
	perf c2c report -i "$DATA" --stdio 2>/dev/null | awk '
		/Shared Data Cache Line Table/ { in_table = 1 }
		/Shared Cache Line Distribution/ { exit }
		in_table && $1 ~ /^[01]$/ {
			for (i = 2; $i !~ /%$/ && i < NF; i++);
			share[$1] = $i + 0
		}
		END { if (share[0]) print 100 * share[0] / (share[0] + share[1]) }'
}

# The loads of the second loop are 8 of its 12.25 instructions: 19.6% of all.
share_of_loads() {
	local all

	all=$(perf report -i "$DATA" --stdio -q -F sample,symbol 2>/dev/null |
		awk '/known_(first|second)/ { sum += $1 } END { print sum }')
	perf annotate -i "$DATA" --stdio -n -s known_second 2>/dev/null |
		awk -v all="$all" '$4 == "mov" { sum += $1 } END { print 100 * sum / all }'
}
