#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Each way of breaking the driver turns its test red
# runs: native
# only: soak
# timeout: 7200
#
# $ZENPMU_MUTATIONS, a regular expression, picks some by their first line.

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

# Always the same place, so that the rig compiles only what has changed.
MUTANT=$RIG_CACHE/mutant

# Only a test that ran counts: not a module that does not compile or load.
turns_red() {
	ZENPMU_BUILD=$TMP/build "$MUTANT/scripts/test" "$@" >"$TMP/output" 2>&1
	cat "$TMP/output"
	grep -q '^FAIL ' "$TMP/output" &&
		! grep -Eq 'status 125|cannot load' "$TMP/output"
}

# try_mutation HEADING OLD NEW
try_mutation() {
	local file arguments title text

	IFS='|' read -r file arguments title <<<"${1// | /|}"
	text=$(<"$CHECKOUT/src/$file")
	if [[ $text != *"$2"* || $text == *"$2"*"$2"* ]]; then
		fail "$title" "src/$file does not hold this exactly once: $2"
		return
	fi
	printf '%s\n' "${text/"$2"/"$3"}" >"$MUTANT/src/$file"
	# shellcheck disable=SC2086 # a list of arguments
	check "$title: ${arguments##* }" turns_red $arguments
	diag "$(grep -m 1 -E 'not ok|FAILED|stopped at' "$TMP/output")"
	cp "$CHECKOUT/src/$file" "$MUTANT/src/$file"
}

rig_lock "$MUTANT"
rm -rf "$MUTANT" && fresh_clone "$MUTANT"
find "$MUTANT"/{src,include} -type f -exec touch {} +
mapfile -t lines < <(grep -v '^#' "$CHECKOUT/tests/data/mutations" |
	grep --no-group-separator -A 2 -P \
		"^(?=\S+\.[ch] \| ).*(${ZENPMU_MUTATIONS-})")

ktap_plan $((${#lines[@]} / 3))
for ((i = 0; i < ${#lines[@]}; i += 3)); do
	try_mutation "${lines[@]:i:3}"
done
ktap_finish
