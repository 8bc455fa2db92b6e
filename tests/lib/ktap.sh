# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# KTAP output and assertions. A failed check does not end the test. The
# libraries keep to shell built-ins where they can, since starting a process
# is slow under emulation.

set -u -o pipefail
export LC_ALL=C

KSFT_SKIP=4
ktap_planned=0
ktap_count=0
ktap_failed=0
ktap_skipped=0

# ktap_plan COUNT
ktap_plan() {
	ktap_planned=$1
	printf 'KTAP version 1\n1..%d\n' "$1"
}

# diag TEXT...: a comment, of any number of lines.
diag() {
	local text="$*"

	printf '# %s\n' "${text//$'\n'/$'\n# '}"
}

# pass NAME
pass() {
	echo "ok $((++ktap_count)) $1"
}

# fail NAME [WHY...]
fail() {
	(($# < 2)) || diag "${@:2}"
	echo "not ok $((++ktap_count)) $1"
	((++ktap_failed))
	return 1
}

# skip NAME REASON
skip() {
	echo "ok $((++ktap_count)) $1 # SKIP $2"
	((++ktap_skipped))
}

# skip_all REASON: instead of the plan.
skip_all() {
	printf 'KTAP version 1\n1..0 # SKIP %s\n' "$1"
	exit "$KSFT_SKIP"
}

# bail WHY...: the test cannot go on, and fails.
bail() {
	echo "Bail out! $*" >&2
	exit 1
}

# check NAME COMMAND...: the command succeeds. Its output shows if it does not.
check() {
	if "${@:2}" >"$TMP/check.out" 2>&1; then
		pass "$1"
	else
		fail "$1" "status $? from: ${*:2}"$'\n'"$(<"$TMP/check.out")"
	fi
}

# check_fails NAME REGEX COMMAND...: the command fails, and says why.
check_fails() {
	if "${@:3}" >"$TMP/check.out" 2>&1; then
		fail "$1" "succeeded: ${*:3}"$'\n'"$(<"$TMP/check.out")"
	else
		check_match "$1" "$2" "$(<"$TMP/check.out")"
	fi
}

# check_eq NAME EXPECTED ACTUAL: equal strings. Two empty ones fail, because
# that is what two broken readers return; check_empty asks for nothing.
check_eq() {
	if [[ -n $2 && $2 == "$3" ]]; then
		pass "$1"
	else
		fail "$1" "expected '$2', got '$3'"
	fi
}

# check_empty NAME TEXT
check_empty() {
	if [[ -z $2 ]]; then
		pass "$1"
	else
		fail "$1" "expected nothing, got: $2"
	fi
}

# check_match NAME REGEX TEXT
check_match() {
	if [[ $3 =~ $2 ]]; then
		pass "$1"
	else
		fail "$1" "no match for /$2/ in: $3"
	fi
}

# milli VARIABLE NUMBER: a decimal number in thousandths. Fails on other text.
milli() {
	[[ $2 =~ ^(-?)([0-9]{1,15})(\.([0-9]+))?$ ]] || return
	local sign=${BASH_REMATCH[1]} whole=${BASH_REMATCH[2]}
	local fraction=${BASH_REMATCH[4]}000

	printf -v "$1" %d "$((${sign}10#$whole${fraction:0:3}))"
}

# check_range NAME LOW HIGH ACTUAL: inclusive; "-" leaves an end open.
check_range() {
	local low high actual

	if milli actual "$4" &&
		{ [[ $2 == - ]] || { milli low "$2" && ((actual >= low)); }; } &&
		{ [[ $3 == - ]] || { milli high "$3" && ((actual <= high)); }; }; then
		diag "$4, allowed $2 to $3"
		pass "$1"
	else
		fail "$1" "expected $2 to $3, got '$4'"
	fi
}

# check_ge NAME LEAST ACTUAL
check_ge() {
	check_range "$1" "$2" - "$3"
}

# check_le NAME MOST ACTUAL
check_le() {
	check_range "$1" - "$2" "$3"
}

# is_within EXPECTED ACTUAL TOLERANCE: the tolerance is absolute, or "N%" of
# the expected value.
is_within() {
	local expected actual slack

	milli expected "$1" && milli actual "$2" && milli slack "${3%\%}" ||
		return
	# shellcheck disable=SC2017 # dividing first keeps large counts in range
	[[ $3 != *% ]] || slack=$((${expected#-} / 100 * slack / 1000))
	((actual >= expected - slack && actual <= expected + slack))
}

# check_within NAME EXPECTED ACTUAL TOLERANCE
check_within() {
	if is_within "$2" "$3" "$4"; then
		diag "$3, allowed $2 +- $4"
		pass "$1"
	else
		fail "$1" "expected $2 +- $4, got '$3'"
	fi
}

# ktap_finish: print the totals, and exit with kselftest's status.
ktap_finish() {
	local passed=$((ktap_count - ktap_failed - ktap_skipped))

	diag "Totals: pass:$passed fail:$ktap_failed skip:$ktap_skipped"
	((ktap_count == ktap_planned)) ||
		bail "planned $ktap_planned checks, ran $ktap_count"
	((ktap_failed == 0)) || exit 1
	((passed > 0)) || exit "$KSFT_SKIP"
	exit 0
}
