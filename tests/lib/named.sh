# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The named events that data/named_events expects of a generation.

# The column for each of the rig's processors, by family and model.
declare -A GENERATIONS=([23/1]=2 [24/0]=2 [23/49]=3 [25/1]=4 [25/17]=5
	[26/2]=6 [26/80]=7 [27/2]=8)

# expected_events: a sorted "NAME CONFIG" line for each event of this CPU.
expected_events() {
	local cpu name code

	cpu=$(awk -F '\t*: ' '$1 == "cpu family" { family = $2 }
		$1 == "model" { print family "/" $2; exit }' /proc/cpuinfo)
	awk -v column="${GENERATIONS[$cpu]}" '/^zen_/ && $column != "-" {
		print $1, $column }' "$TEST_LIB/../data/named_events" | sort |
		while read -r name code; do
			code=${code:0:1}0000${code:4}${code:1:2}
			printf '%s %#x\n' "$name" "0x$code"
		done
}

# check_named_events: three checks.
check_named_events() {
	local names=() configs=() name config

	while read -r name config; do
		names+=("$name")
		configs+=("$config")
	done <<<"$(expected_events)"

	check_eq "perf list shows this generation's names and no others" \
		"${names[*]}" "$(perf list --raw-dump pmu |
			grep -Eo '\<zen_[a-z0-9_]+' | sort -u | xargs)"

	names=("${names[@]/#/--event=zenpmu/}")
	check_eq "perf encodes each as expected" "${configs[*]}" \
		"$(perf stat -vv "${names[@]/%//}" true 2>&1 |
			awk -f "$TEST_LIB/opened.awk" |
			grep -Po '\bconfig=\K\S+' | xargs)"
	run_checks count_rates "${configs[@]}"
}
