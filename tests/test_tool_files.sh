#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu verify tells whole recordings from cut, changed and foreign ones
# runs: native
# timeout: 600

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/tool.sh"

if [[ -z ${KVER:-} ]]; then
	. "$(dirname "$0")/lib/native.sh"
	use_kernel "${ZENPMU_KERNEL:=6.12}"
	rig_build "$ROOT" "$TMP" || bail "the build failed"
	rig_native ro "$ROOT" env PATH="$TMP/bin:/usr/bin" "$(realpath "$0")"
	exit
fi

cp -r "$(dirname "$0")"/data/recordings/* "$TMP" && cd "$TMP" || exit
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
	with_ledger 's/ period_emitted=2/ period_emitted=3/'
	check_report "other periods" 1 "$VERDICT" "incomplete ledger weight"
	with_ledger 's/ accepted=20 / accepted=21 /'
	check_report "bad books" 1 "$VERDICT" "incomplete ledger unbalanced"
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

# The stream "pipe", followed by so many MiB of copies of one of its samples.
long_stream() {
	python3 -c "import struct, sys
data, at = open('pipe', 'rb').read(), 16
while (header := struct.unpack_from('IHH', data, at))[0] != 9:
    at += header[2]
sys.stdout.buffer.write(data)
for _ in range($1):
    sys.stdout.buffer.write(data[at:at + header[2]] * (2**20 // header[2]))"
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

ktap_plan 39
test_formats
test_ledgers
test_receipts
test_truncated
test_foreign
test_hostile_name
test_streaming
ktap_finish
