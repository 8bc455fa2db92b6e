# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running the commands that a page of docs/ shows, taken from the page itself.
# Source it after native.sh. Everything happens in $TMP, whose files go to a
# guest and come back.

# What scripts/package, lintian and the flame graph recipe need. One list, since each
# list costs a copy of the root.
# shellcheck disable=SC2034 # for the caller
PACKAGER_PACKAGES=build-essential,cmake,debhelper,dh-dkms,libdevel-nytprof-perl,lintian

# split_page NAME: a file for each fenced block of docs/NAME.md. The second sh
# block under "## Top-down" becomes top-down-2.sh.
split_page() {
	awk -v directory="$TMP" '
		/^```/ && file { file = ""; next }
		/^```/ {
			type = substr($0, 4)
			file = directory "/" topic "-" ++count[topic, type] "." type
			next
		}
		file { print >file; next }
		/^#/ {
			topic = tolower($0)
			sub(/^#+ /, "", topic)
			gsub(/[^a-z0-9]+/, "-", topic)
		}' "$CHECKOUT/docs/$1.md" || bail "cannot read docs/$1.md"
}

# step NAME COMMAND...: keep its output and status, for check_step.
step() {
	"${@:2}" >"$1.out" 2>&1
	echo $? >"$1.status"
}

# run_block NAME: a step that fails if any of the block's commands does. The
# roots have no sudo, and need none.
run_block() {
	step "$1" bash -e -o pipefail -c "sudo() { \"\$@\"; }; . ./$1.sh"
}

# run_block_in_root NAME: natively, where compilers and Perl are quick.
run_block_in_root() {
	in_root bash -c "$(declare -f step run_block); run_block $1"
}

# in_guest FUNCTION [RUN_OPTION]...: it may call step and run_block.
in_guest() {
	(cd "$TMP" && "$CHECKOUT/scripts/run" "${@:2}" \
		bash -c "$(declare -f step run_block "$1"); $1")
}

# check_step TITLE NAME REGEX [STATUS]
check_step() {
	check_match "$1" "^${4:-0}: .*$3" "$(<"$TMP/$2.status"): $(<"$TMP/$2.out")"
}

# A block that is added to the page must be added to its test.
check_every_block_ran() {
	local block missed=""

	for block in "$TMP"/*.sh; do
		[[ -e ${block%.sh}.status ]] || missed+=" ${block##*/}"
	done
	check_empty "every command on the page has run" "$missed"
}
