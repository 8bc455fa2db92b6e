#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu expand sorts any recording, and repeats its merged samples
# runs: native
# matrix: 6.1 latest
# only: all
# timeout: 600

. "$(dirname "$0")/lib/recordings.sh"

COUNTS='.events[] | .samples_in, .samples_out'

# expand ARGUMENT...: into "out".
expand() {
	rm -f out
	tool expand "$@" out
}

# perf_sees FILE FIELDS
perf_sees() {
	perf script -i "$1" -F "$2" 2>&1 | tr -s ' \n' ' ' | sed 's/^ //; s/ $//'
}

# perf_sums FILE: the number of its samples, and the sum of their periods.
perf_sums() {
	perf script -i "$1" -F period | awk '{ sum += $1 } END { print NR, sum }'
}

test_formats() {
	local fields=comm,tid,time,period,event,ip,dso name

	for name in plain zstd pipe threads; do
		expand "$name"
		check_eq "$name: perf finds the same 20 samples" \
			"0 20 20 $(perf_sees "$name" $fields)" \
			"$status $(report "$COUNTS") $(perf_sees out $fields)"
	done
	check_eq "the output is as private as perf's" 600 "$(stat -c %a out)"
	expand zstd
	check_eq "its headers are the input's, but for the compression" \
		"$(headers zstd | grep -v 'compressed :')" "$(headers out)"
	expand - < <(cat pipe)
	check_report "standard input is read" 0 "$COUNTS" "20 20"
}

headers() {
	perf report --header-only -I -i "$1" |
		grep -Ev 'captured on|(data|feat) (offset|size)|missing features'
}

test_repeats() {
	make_up periods 1,3,1 2
	expand periods.*
	check_eq "each sample is repeated by its weight, in all files of a run" \
		"4 7: 7 7000" "$(report "$COUNTS"): $(perf_sums out)"

	for grain in 1 2 30; do
		make_up frequency $grain
		expand frequency
		check_eq "by frequency, $grain to a sample: the periods add up" \
			"$(perf_sums frequency | cut -d' ' -f2)" \
			"$(perf_sums out | cut -d' ' -f2)"
		check_within "and the stall has its samples again" 1200 \
			"$(perf script -i out -F tid | grep -cw 2)" 4%
	done
	check_eq "the others are not repeated" 305 \
		"$(perf script -i out -F tid | grep -cw 1)"

	make_up group_read
	expand group_read
	check_report "nor is a sample that reads its counter" 0 \
		"($COUNTS), .warnings[].code" "1 1 group_read"
}

test_growth() {
	make_up periods 1,1000000000000
	expand periods.0
	check_report "a vast weight stays within 100 times the input" 0 \
		"($COUNTS), .warnings[].code" "2 199 bounded"
	check_eq "with all of its period" "199 1000000000001000" \
		"$(perf script -i out -F period | python3 -c '
import sys; all = list(map(int, sys.stdin)); print(len(all), sum(all))')"
	make_up periods 1,999
	expand periods.0
	expand "$(report '.warnings[].message' | grep -Eo -- '--max-growth [0-9]+' |
		tr ' ' =)" periods.0
	check_report "the bound that the warning names is enough" 0 \
		"($COUNTS), .warnings[]" "2 1000"
	expand -g 1 periods.0
	check_report "with a bound of 1, it only sorts" 0 "($COUNTS), .warnings[]" \
		"2 2"
}

test_names() {
	local files seed before='' after=''

	for files in 1 3; do
		for seed in 1 2 3; do
			make_up names "$seed" 6.12 "$files" 5
			before+="$(misnamed_by_perf names.*),"
			# Their periods are serial numbers, and no weights.
			expand -g 1 names.*
			after+="$(misnamed_by_perf out),"
		done
	done
	check_match "perf misnames late samples" '^([1-9][0-9]* [0-9]+,){6}$' "$before"
	check_eq "and none once they are sorted" "$(printf '0 0,%.0s' {1..6})" "$after"
	check_match "it warns of their order" "out of order" \
		"$(perf report -i names.1 --stdio 2>&1)"
	check_empty "and then no longer" \
		"$(perf report -i out --stdio 2>&1 | grep 'out of order')"
}

test_nothing_is_lost() {
	local case

	cp plain precious && ln -s precious link && cp -r threads parts
	for case in "precious precious" "precious link" "parts parts/data.0" \
		"- precious"; do
		# shellcheck disable=SC2086 # two words
		tool expand --force $case <precious
		check_refusal "expand --force $case is refused" 2 "is the input"
	done
	tool expand zstd precious
	check_refusal "no file is replaced unasked" 3 "exists"
	head -c 3000 zstd >short
	tool expand --force short precious
	check_refusal "nor by a recording that cannot be read" 3 truncated
	check "all are untouched" \
		sh -c 'cmp plain precious && diff -r threads parts'
	tool expand --force zstd precious
	check_report "--force replaces one" 0 "$COUNTS" "20 20"
}

test_damage() {
	make_up stray_trace
	expand stray_trace
	check_refusal "trace data is not taken for a sample's" 3 "damaged"
	expand plain pipe
	check_refusal "a stream is no part of a run" 2 "one recording"
	ln -s /proc/self/fd/1 stdout
	tool expand --force plain stdout
	check_refusal "a link such as /dev/stdout is not replaced" 3 "not a regular"
}

test_no_half_file() {
	local pid

	make_up periods 1,1000000
	rm -f out
	capture sh -c 'trap "" XFSZ; exec prlimit --fsize=100000 \
		zenpmu expand -g 1000000 periods.0 out'
	check_refusal "a write that fails is reported" 3 "File too large"
	check_empty "and leaves no file" "$(compgen -G 'out*')"

	mkfifo slow
	zenpmu expand slow out &
	pid=$!
	# This open returns when the tool has begun its output, and is reading.
	{ kill "$pid"; wait "$pid"; } 3>slow 2>/dev/null
	check_eq "nor does a signal" "143 " "$? $(compgen -G 'out*')"
}

test_large() {
	local samples

	capture prlimit --data=$((96 << 20)) zenpmu expand -j - out \
		< <(long_stream 64)
	samples=$(report '.events[].samples_out')
	check_range "64 MiB of small samples are sorted" 1000000 2500000 "$samples"
	tool verify out
	check_eq "and all arrive" "$samples" "$(report '.events[].delivered')"

	make_up periods 1,5000000
	capture prlimit --data=$((2 << 20)) zenpmu expand -jfg 1000000 periods.0 out
	check_report "repeats take no memory" 0 "$COUNTS" "2 1999999"
	check_match "a terminal sees progress" "reading: .*writing: " \
		"$(script -qc "zenpmu expand -f plain out" /dev/null </dev/null)"
}

ktap_plan 42
test_formats
test_repeats
test_growth
test_names
test_nothing_is_lost
test_damage
test_no_half_file
test_large
ktap_finish
