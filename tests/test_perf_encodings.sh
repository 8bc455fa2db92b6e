#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: perf's event syntax gives the same attributes on zenpmu as on cpu
# runs: host-safe
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"

# applies FROM-TO: is this perf in that range?
applies() {
	{ [[ $1 == -* ]] || perf_at_least "${1%-*}"; } &&
		{ [[ $1 == *- ]] || ! perf_at_least "${1#*-}"; }
}

# has_fields NUMBER FIELD...: does that event of ${opened[@]} have them?
has_fields() {
	local fields=" ${opened[$1 - 1]:-}" field name actual

	for field in "${@:2}"; do
		[[ $field != *@* ]] || applies "${field#*@}" || continue
		field=${field%@*} name=${field%%=*} actual=0
		[[ ! $fields =~ " $name="([^ ]*) ]] || actual=${BASH_REMATCH[1]}
		[[ $name != leader ]] || ((actual = actual ? actual - $1 : 0))
		# shellcheck disable=SC2053 # a pattern
		[[ $actual == @(${field#*=}) ]] && continue
		echo "event $1: expected $field in:$fields"
		return 1
	done
}

# table_holds PMU COMMAND ARGUMENT...: one perf opens the whole table.
table_holds() {
	local table=$TEST_LIB/../data/$2.attrs number=0 status=0
	local type events opened fields

	type=$(<"${PMU%/*}/$1/type")
	mapfile -t events <<<"$(sed -n "/^[{P]/{s/PMU/$1/g;p}" "$table")"
	perf "${@:2}" -vv "${events[@]/#/--event=}" true >"$TMP/log" 2>&1 ||
		{ tail "$TMP/log"; return 1; }
	mapfile -t opened <<<"$(awk -f "$TEST_LIB/opened.awk" "$TMP/log" |
		grep -v ^type=1\\\>)"
	while read -ra fields; do
		[[ ${fields[*]} == *leader=* ]] || fields+=("leader=0")
		has_fields $((++number)) "type=$type" "${fields[@]}" || status=1
	done <<<"$(grep $'^\t' "$table")"
	return "$status"
}

plan 9
skip_kernel_symbols
for pmu in cpu zenpmu; do
	check "perf stat on $pmu" table_holds "$pmu" stat
	check "perf record on $pmu" \
		table_holds "$pmu" record -o "$DATA" -B -N --no-bpf-event
done
for field in event umask edge inv cmask; do
	check_eq "format/$field has the bits of cpu's" \
		"$(<"${PMU%/*}/cpu/format/$field")" "$(<"$PMU/format/$field")"
done
finish
