#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu verify tells whole recordings from cut, changed and foreign ones
# runs: native
# matrix: 6.1
# timeout: 600

. "$(dirname "$0")/lib/recordings.sh"

VERDICT='.verdict, .source, .problems[].code'

# patch_bytes FILE OLD NEW: Python literals of equal length.
patch_bytes() {
	python3 -c "import sys
sys.stdout.buffer.write(open('$1', 'rb').read().replace(b'$2', b'$3'))"
}

# with_ledger SED_SCRIPT: verify "plain" against an altered ledger.
with_ledger() {
	sed -E "$1" events >altered
	tool verify --ledger altered plain
}

# with_words WORDS ARGUMENT...: verify against "lines", with those words added.
with_words() {
	sed "s/\$/ $1/" lines >altered
	tool verify --ledger altered "${@:2}"
}

test_formats() {
	local name

	for name in plain zstd pipe threads; do
		tool verify --ledger events "$name"
		check_report "$name: all 20 samples are found" 0 \
			"$VERDICT, .events[].delivered" "complete ledger 20"
	done
	tool verify --ledger events - < <(cat pipe)
	check_report "standard input is read" 0 .recording.format pipe
	tool verify plain
	check_report "with no ledger, it is not called complete" 4 \
		"$VERDICT" "unverified file no_ledger"
}

test_ledgers() {
	with_ledger 's/ accepted=20 emitted=20 / accepted=21 emitted=21 /'
	check_report "one sample short" 1 "$VERDICT" "incomplete ledger missing"
	with_ledger 's/ accepted=20 emitted=20 / accepted=19 emitted=19 /'
	check_report "one too many" 1 "$VERDICT" "incomplete ledger surplus"
	with_ledger 's/ (counted|period_emitted)=2/ \1=3/g'
	check_report "other periods" 1 "$VERDICT" "incomplete ledger weight"
	with_ledger 's/ accepted=20 / accepted=21 /'
	check_report "bad books" 1 "$VERDICT" "incomplete ledger unbalanced"
	with_ledger 's/ counted=2/ counted=9/'
	check_report "a count that no period accounts for" 1 "$VERDICT" \
		"incomplete ledger unbalanced"
	with_ledger 's/ counted=2/ counted=9/; s/ mode=own/ mode=adopt/'
	check_report "is no fault where another driver counted" 0 "$VERDICT" \
		"complete ledger"
	with_ledger '/ accepted=20 /s/ stack_omitted=0/ stack_omitted=1/'
	check_report "a stack short" 1 "$VERDICT" "incomplete ledger stack_omitted"
	with_ledger '/ accepted=20 /s/ restamped=0/ restamped=1/'
	check_report "a wrong stamp" 1 "$VERDICT" "incomplete ledger restamped"
	with_ledger '/^id=6 /s/^/\xef\xbb\xbf/; s/$/\r/'
	check_report "a copy saved on Windows" 0 "$VERDICT" "complete ledger"
	with_ledger 's/ dropped=0/ dropped=-1/'
	check_report "a figure that is no count" 4 .verdict unverified
	with_ledger '/ accepted=0 /d'
	check_report "a forgotten CPU" 4 "$VERDICT" "unverified file no_ledger"
}

test_receipts() {
	tool verify --save --ledger events threads/
	mkdir away && mv threads threads.receipt away/
	tool verify away/threads
	check_report "a receipt stands in for the ledger" 0 "$VERDICT" \
		"complete receipt"
	tool verify --receipt away/threads.receipt plain
	check_report "but not for another recording" 1 .verdict mismatch

	tool verify --save --ledger events pipe
	patch_bytes pipe 'spin\0' 'spun\0' >changed
	tool verify --receipt pipe.receipt changed
	check_report "nor for one with a changed byte" 1 .verdict mismatch
	tool verify --save zstd
	check_eq "no receipt is saved without a ledger" "4 zstd" \
		"$status $(echo zstd*)"
	jq '.events[0].ledger.dropped = "none"' pipe.receipt >edited
	tool verify --receipt edited pipe
	check_refusal "a damaged receipt is refused" 3 "not a receipt"

	zenpmu verify --json plain >hearsay
	tool verify --receipt hearsay plain
	check_report "a report that had no ledger vouches for nothing" 4 \
		"$VERDICT" "unverified receipt no_ledger"
	cp plain precious
	tool verify --ledger events --save --receipt precious precious
	check_refusal "a receipt is not saved over a recording" 3 "is a recording"
	check "which is untouched" cmp plain precious
}

test_receipt_is_kept() {
	tool verify --receipt old.receipt plain
	check_report "a receipt of the first release still verifies" 0 \
		"$VERDICT, .events[].delivered" "complete receipt 20"
	cp old.receipt kept
	sed 's/ accepted=20 emitted=20 / accepted=21 emitted=21 /' events >altered
	tool verify --save --receipt kept --ledger altered plain
	check "a ledger with no times does not replace it" cmp old.receipt kept

	make_up periods 1,1,1
	tool verify --save --ledger lines periods.0
	cp periods.0.receipt kept
	with_words "first_sample_time=5 last_sample_time=6" --save periods.0
	check_report "nor does that of another boot" 0 \
		"$VERDICT, .warnings[].code" "complete receipt not_saved"
	cp lines whole && python3 "$RECORDINGS" periods 1,1
	tool verify --save --ledger whole periods.0
	check_report "nor does the recording, once it has lost samples" 1 \
		"$VERDICT, .warnings[].code" "incomplete ledger missing not_saved"
	check "the receipt is untouched" cmp kept periods.0.receipt
	tool verify --save --ledger lines periods.0
	tool verify periods.0
	check_report "a new recording of that name replaces it" 0 \
		"$VERDICT, .events[].delivered" "complete receipt 2"

	mkfifo zstd.receipt
	capture timeout 20 zenpmu verify zstd
	check_refusal "a FIFO is no receipt" 3 "not a regular file"
	capture timeout 20 zenpmu verify --save --ledger events zstd
	check_refusal "and is not replaced by one" 3 "not a regular file"
	rm zstd.receipt
}

test_other_boot() {
	make_up periods 1,1,1
	with_words "first_sample_time=5 last_sample_time=6" periods.0
	check_report "the same ids and counts at other times are strangers'" 4 \
		"$VERDICT" "unverified file no_ledger"
	with_words "accepted=0 emitted=0 first_sample_time=0 last_sample_time=0" \
		periods.0
	check_report "so are events that never sampled" 4 .verdict unverified
}

test_split() {
	local count=.events[].delivered

	make_up periods 1,1 1,1,1 1
	tool verify --save --ledger lines periods.{2,0,1}
	check_report "the files of a run verify together, in any order" 0 \
		"$VERDICT, .recording.files, $count" "complete ledger 3 6"
	tool verify periods.*
	check_report "also by their receipt, which the pattern matches too" 0 \
		"$VERDICT, $count" "complete receipt 6"
	tool verify --ledger lines periods.1
	check_report "one from the middle is a part" 1 "$VERDICT" \
		"incomplete ledger missing"
	tool verify --ledger lines periods.{0,2}
	check_report "so are the others" 1 "$VERDICT" "incomplete ledger missing"
	tool verify periods.0 plain
	check_refusal "another recording is not taken for one of them" 2 \
		"plain: it is not of the same"
	tool verify periods.0 ./periods.0
	check_refusal "nor is a file counted twice" 2 "named twice"
}

test_grain() {
	local needs='.events[] | .needed_ring_bytes, .needed_backlog_kb'
	local stall="ring_bytes=32768 stall_bytes=500000 stall_memory=716800"

	# (4 + 96)^2 / (4 + 4 * 24^2) is 4.33, and 0.98 / sqrt(4.33) is 0.471.
	make_up periods 1,1,1,1,24,24,24,24
	tool verify --ledger lines periods.0
	check_report "merging can leave too few effective samples" 1 \
		"$VERDICT"', (.events[] | .effective_samples,
		(.share_error * 1000 | round))' "incomplete ledger coarse 4 471"
	make_up periods 1,1,1,2
	tool verify --ledger lines periods.0
	check_report "but a short run is not its fault" 0 "$VERDICT" \
		"complete ledger"

	make_up periods "$(printf '5,%.0s' {1..24})5"
	with_words "$stall merge_causes=1" periods.0
	check_report "25 are enough, with a warning" 0 \
		'.warnings[].code, .events[].effective_samples' "merged 25"
	check_report "a larger ring or backlog would have avoided it" 0 "$needs" \
		"1048576 892"
	check_match "as the text says" "-m 1M .*backlog_kb=892" \
		"$(zenpmu verify --ledger altered periods.0)"
	with_words "$stall merge_causes=3" periods.0
	check_report "at a hang-up, only the ring would" 0 "$needs" "1048576 null"
	tool verify --ledger lines periods.0
	check_report "an older ledger gives a ring that holds every overflow" 0 \
		"$needs" "8192 null"
}

test_rate_limits() {
	local paused='(.events[].paused_share * 100 | round)'

	make_up skipping 600 600
	tool verify --ledger lines skipping
	check_report "skipped periods are missing, and are perf's lost samples" 1 \
		"$VERDICT" "incomplete ledger skipped coverage"
	sed 's/ skipped=600//' lines >altered && make_up skipping 600 0
	tool verify --ledger altered skipping
	check_report "an older ledger shows them by their weight" 1 "$VERDICT" \
		"incomplete ledger coverage"
	make_up skipping 0 3
	tool verify --ledger lines skipping
	check_report "other losses are of side-band records" 1 "$VERDICT" \
		"incomplete ledger side_band"
	tool verify --timeline skipping
	check_match "a loss with no LOST record ends the timeline" '^-+X$' \
		"$(report .timeline.all)"

	make_up pauses 100 40 period
	tool verify pauses
	check_report "cpu's throttling is measured by its records" 1 \
		"$VERDICT, $paused" "incomplete file coverage 30"
	make_up pauses 400 1 period
	tool verify pauses
	check_report "one pause in a long run is a warning" 0 \
		"$VERDICT, .warnings[].code" "complete file throttled"
	make_up pauses 5 1 freq
	tool verify pauses
	check_report "so is one while a frequency settles" 0 "$VERDICT" \
		"complete file"
	make_up pauses 400 1 timeless
	tool verify pauses
	check_report "without times, a pause cannot be shown to be short" 1 \
		"$VERDICT, .events[].paused_share" "incomplete file coverage null"
}

test_names() {
	local unnamed='.events[] | .unnamed_samples, .unnamed_weight'
	local version files seed ours perfs

	version=$(perf --version) || bail "there is no perf"
	version=${version##* }
	for files in 1 3; do
		ours='' perfs=''
		for seed in {1..5}; do
			make_up names "$seed" "$version" "$files" 5
			tool verify names.*
			ours+="$status $(report "$unnamed"), "
			perfs+="1 $(misnamed_by_perf names.*), "
		done
		check_eq "$files file(s): late samples lose the names that perf script loses" \
			"$perfs" "$ours"
	done
	check_report "which is a problem" 1 "$VERDICT" "incomplete file unnamed"
	make_up names 1 "$version" 1 1
	tool verify names.0
	check_report "samples that are one round late lose none" 0 \
		"$VERDICT, ($unnamed)" "complete file $(misnamed_by_perf names.*)"
}

# A search of the lines for each id would take minutes.
test_crowd() {
	make_up crowd 100000
	capture prlimit --cpu=10 zenpmu verify --json --ledger lines crowd
	check_report "100,000 ids take seconds; unfinished periods are no loss" 0 \
		"$VERDICT, .warnings[].code, .events[].ledger.accepted" \
		"complete ledger unfinished 100000"
}

# Prints each length at which a cut FILE is not refused as such.
cuts_not_refused() {
	local size length

	size=$(stat -c %s "$1")
	for length in {1..17} $(seq 24 197 $((size - 1))) $((size - 1)); do
		head -c "$length" "$1" >short
		tool verify --ledger events short
		[[ $status == 3 && $(<tool.err) == *truncated* ]] && continue
		# A pipe has no length: a cut between records is told by the ledger.
		[[ $1 == pipe && $status == [14] ]] || echo "$length: $status"
	done
}

test_truncated() {
	local name

	for name in plain zstd pipe; do
		check_empty "$name, cut anywhere, is called truncated" \
			"$(cuts_not_refused "$name")"
	done
	tool verify away/threads/data
	check_refusal "a part of a directory" 3 "name its directory"
	rm away/threads/data.0
	tool verify away/threads
	check_refusal "a directory that lacks a part" 3 "data.0"
	cp plain killed
	dd if=/dev/zero of=killed bs=8 seek=6 count=1 conv=notrunc status=none
	tool verify killed
	check_refusal "the file of a perf that was killed" 3 "was killed"
}

test_foreign() {
	local case

	: >empty
	xz -k plain
	patch_bytes plain PERFILE2 2ELIFREP >swapped
	patch_bytes zstd '\x28\xb5\x2f\xfd' junk >garbled
	for case in empty:empty plain.xz:unpack swapped:big-endian \
		garbled:compressed /usr/bin/true:program events:PERFILE2 \
		pipe.receipt:receipt absent:'No such file'; do
		tool verify "${case%:*}"
		check_refusal "${case%:*} is refused" 3 ": .*${case#*:}"
	done
	check_report "and JSON has the error too" 3 'keys[]' error
}

test_hostile_name() {
	patch_bytes plain zenpmu/instr '\x1b[2J\n\xff"\xc3\xa9\xe2\x80\xae' >named
	tool verify --ledger events named
	check_report "an event's name stays text in JSON" 0 '.events[].name' \
		'\x1b[2J\x0a\xff"é\xe2\x80\xaeuctions/u'
	check_match "and on the terminal" $'\n''\\x1b\[2J\\x0a' \
		"$(zenpmu verify named)"
}

test_streaming() {
	local samples

	tool verify - < <(long_stream 1)
	samples=$(($(report '.events[].delivered') - 20))
	capture prlimit --data=$((2 << 20)) zenpmu verify -j - < <(long_stream 512)
	check_report "512 MiB are read in 2 MiB of memory" 4 \
		'.events[].delivered' $((512 * samples + 20))
	check_match "a terminal sees progress" "reading: 0 MiB, 100%" \
		"$(script -qc "zenpmu verify plain" /dev/null </dev/null)"
	check_empty "a log does not" "$(zenpmu verify plain 2>&1 >/dev/null)"
}

ktap_plan 81
test_formats
test_ledgers
test_receipts
test_receipt_is_kept
test_other_boot
test_split
test_grain
test_rate_limits
test_names
test_crowd
test_truncated
test_foreign
test_hostile_name
test_streaming
ktap_finish
