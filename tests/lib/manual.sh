# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Running the commands that a page of docs/ shows, taken from the page itself.
# Source it after native.sh. Everything happens in $TMP, whose files go to a
# guest and come back.

# What scripts/package, lintian and the guide's flame graph need. One list, since
# each list costs a copy of the root.
# shellcheck disable=SC2034 # for the caller
PACKAGER_PACKAGES=build-essential,cmake,debhelper,dh-dkms,libdevel-nytprof-perl,lintian

# The blocks of guide/install that test_dkms.sh runs.
# shellcheck disable=SC2034 # for the caller
INSTALL_BLOCK=build-and-install-1 REMOVE_BLOCK=upgrade-or-remove-1

# split_page NAME: a file for each fenced block of docs/NAME.md. The second sh
# block under "## Top-down" becomes top-down-2.sh, and a text block that follows
# it, top-down-2.text. The file "blocks" lists the sh blocks in order.
split_page() {
	awk -v directory="$TMP" '
		/^```/ && file { file = ""; next }
		/^```/ {
			type = substr($0, 4)
			if (type != "text")
				name = topic "-" ++count[topic, type]
			if (type == "sh")
				print name >>(directory "/blocks")
			file = directory "/" name "." type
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

# run_block_in_clone NAME CLONE: in the root too, with that clone's scripts, as on
# a host that runs the root's kernel.
run_block_in_clone() {
	ln -sfn "$2/scripts" "$TMP/scripts"
	printf '#!/bin/sh\n[ "$*" = -r ] && echo %s || exec /usr/bin/uname "$@"\n' \
		"$RELEASE" >"$TMP/uname" && chmod 755 "$TMP/uname"
	in_root bash -c "PATH=\$PWD:\$PATH; $(declare -f step run_block); run_block $1"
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

# words FILE: those of its words that do not change from run to run. That leaves
# out numbers, paths, and the rows of a timeline.
words() {
	sed -E 's/\|[-rmX ]*\|//; s,/tmp/[^ ]*,,g' "$1" |
		grep -Eo '\b[A-Za-z_]{2,}\b' | sort -u
}

# check_shown_outputs FILE...: what the page shows after a block, in NAME.text,
# must be a part of what that block printed.
check_shown_outputs() {
	local text

	check_empty "each output on the page is that of its command" "$(
		for text in "${@%.text}"; do
			comm -23 <(words "$text.text") <(words "$text.out") |
				sed "s/^/${text##*/}: /"
		done 2>&1
	)"
}

# A block that is added to the page must be added to its test.
check_every_block_ran() {
	local block missed=""

	for block in "$TMP"/*.sh; do
		[[ -e ${block%.sh}.status ]] || missed+=" ${block##*/}"
	done
	check_empty "every command on the page has run" "$missed"
}
