#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: No damaged recording, ledger or receipt upsets the sanitizers
# runs: native
# only: soak
# timeout: 1800
#
# An input that fails is kept in build/fuzz/.
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

TOOL=$CHECKOUT/tools/zenpmu
SAMPLES=$CHECKOUT/tests/data/recordings
RECORDINGS=$CHECKOUT/tests/lib/recordings.py
KEPT=$CHECKOUT/build/fuzz
SEED=${ZENPMU_SEED:-1}
READER_RUNS=400000
VERIFY_BATCHES=10
VERIFY_RUNS=4000

# compile PROGRAM ARGUMENT...
compile() {
	in_root clang -O1 -g -Wall -Wextra -Werror -D_GNU_SOURCE= \
		-DZENPMU_VERSION='"fuzz"' -o "$1" "${@:2}" \
		"$TOOL"/recording/*.c -lzstd || bail "cannot compile $1"
}

# compile_target NAME ARGUMENT...: with a corpus in NAME.corpus.
compile_target() {
	compile "$1" -fsanitize=fuzzer,address,undefined \
		-fno-sanitize-recover=all "$CHECKOUT/tests/fuzz/$1.c" "${@:2}"
	mkdir "$TMP/$1.corpus"
	cp "$SAMPLES"/{plain,pipe,zstd,threads/data} "$TMP/$1.corpus"
	(cd "$TMP/$1.corpus" && python3 "$RECORDINGS" names 1 6.12 2 5 &&
		python3 "$RECORDINGS" pauses 5 2 period && rm truth) ||
		bail "cannot make up recordings"
}

# run_target NAME SEED RUNS [OPTION]...: libFuzzer takes 0 for "any seed".
run_target() {
	in_root "./$1" -seed=$(($2 + 1)) -runs="$3" -max_len=32768 -timeout=60 \
		-reload=0 -close_fd_mask=3 -artifact_prefix="$KEPT/$1-" \
		"${@:4}" "$1.corpus" 2>"$TMP/$1.log"
	grep -Ev '^#[0-9]+\s+(NEW|REDUCE|pulse)' "$TMP/$1.log" | tail -n 60
	grep -q "^Done $3 runs" "$TMP/$1.log"
}

run_verify_batches() {
	local batch

	for ((batch = 0; batch < VERIFY_BATCHES; batch++)); do
		run_target verify $((SEED + batch)) "$VERIFY_RUNS" \
			-detect_leaks=0 >"$TMP/batch" && continue
		cat "$TMP/batch"
		return 1
	done
}

# check_reaches NAME FUNCTION...: so that the target cannot pass by stopping at
# the first byte.
check_reaches() {
	local function missed=

	run_target "$1" 0 0 -detect_leaks=0 -print_coverage=1 >/dev/null
	diag "$(grep DONE "$TMP/$1.log")"
	for function in "${@:2}"; do
		grep -q "^COVERED_FUNC: .* $function " "$TMP/$1.log" ||
			missed+=" $function"
	done
	check_empty "its inputs reach ${*:2}" "$missed"
}

ktap_plan 4
diag "seed $SEED"
use_kernel 6.12 clang,libclang-rt-dev,llvm
mkdir -p "$KEPT"
# A command that fails leaves its files open.
ulimit -n hard

compile_target recording
check "the reader survives $READER_RUNS inputs" \
	run_target recording "$SEED" "$READER_RUNS"
check_reaches recording record_count feature_parse recording_fail tasks_apply \
	pauses_end events_end_file

libraries=("$TOOL"/{expand,lib,verify}/*.c -ljson-c -lm)
compile_target verify "${libraries[@]}" -Dexit=exit_verify
compile zenpmu "${libraries[@]}" \
	"$TOOL"/{.,adopt,doctor,list,measure,metrics,stat,status,topdown}/*.c
cp "$SAMPLES"/{plain,events} "$TMP"
cp "$SAMPLES"/{events,old.receipt} "$TMP/verify.corpus"
sed 's/ accepted=20 \(.*\) merged=0/ accepted=30 \1 merged=10/
	s/$/ skipped=1 ring_bytes=4096 stall_bytes=99 stall_memory=99/' \
	"$SAMPLES/events" >"$TMP/verify.corpus/merged"
in_root ./zenpmu verify -l events -s -r verify.corpus/receipt plain \
	>/dev/null || bail "cannot make a receipt"
check "verify and expand survive $((VERIFY_BATCHES * VERIFY_RUNS)) inputs" \
	run_verify_batches
check_reaches verify ledger_consult receipt_consult judge report_print fail \
	grain_advice write_recording
ktap_finish
