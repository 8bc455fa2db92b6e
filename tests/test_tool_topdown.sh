#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu topdown gives the model's shares, also beside the watchdog
# runs: rig-only
# also: 6.1 latest zen2 zen5

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

# rate EVENT UMASK [CMASK]: as the model has it, with no driver involved.
rate() {
	model rate $((($1 >> 8) << 32 | ${3:-0} << 24 | $2 << 8 | ($1 & 0xff)))
}

# expected_shares WIDTH RESTARTS: in the order of the tree, in percent.
expected_shares() {
	awk -v width="$1" -v restarts="$2" -v cycles="$(rate 0x76 0)" \
		-v front="$(rate 0x1a0 1)" -v idle="$(rate 0x1a0 1 "$1")" \
		-v back="$(rate 0x1a0 0x1e)" -v smt="$(rate 0x1a0 0x60)" \
		-v sent="$(rate 0xaa 7)" -v retired="$(rate 0xc1 0)" \
		-v micro="$(rate 0x1c2 0)" -v missed="$(rate 0xc3 0)" \
		-v waits="$(rate 0xd6 2)" -v loads="$(rate 0xd6 0xa2)" '
		function show(slots) { print 100 * slots / (width * cycles) }
		function node(all, part) { show(all); show(part); show(all - part) }
		BEGIN {
			node(front, width * idle)
			node(sent - retired,
			     (sent - retired) * missed / (missed + restarts))
			node(back, back * loads / waits)
			node(retired, micro)
			show(smt)
		}'
}

# Prints the nodes that are more than 0.05 points from what is expected.
wrong_shares() {
	paste <(expected_shares "$@") <(jq -r '.tree[] | (., .children[]) |
			"\(.share * 100) \(.name)"' "$REPORT") |
		awk 'NF != 3 || ($1 - $2) ^ 2 > 0.05 ^ 2'
}

# test_tree WIDTH RESTARTS
test_tree() {
	shorten_kallsyms
	tool topdown -- spin 100M
	check_report "a command is measured" 0 '.width, .warnings[].code' "$1"
	check_empty "all 13 shares are right" "$(wrong_shares "$@")"

	background spin -c 1 -r 0 1M
	capture zenpmu topdown --level 1 -p $! -- sleep 0.05
	stop $!
	check_match "-p, level 1: a bar for each of five" \
		'^0: Dispatch.*cycles\s+([a-z_]+ +[0-9.]+% \|#+ +\|( \+- [0-9.]+)?\s+){5}Each' \
		"$status: $(<"$REPORT")"

	set_sysctl kernel.nmi_watchdog 1
	tool topdown -a -- spin 100M
	check_report "-a, beside the watchdog: every group runs" 0 \
		'.running > 0' true
	check_empty "and the shares are the same" "$(wrong_shares "$@")"
}

need_tool
case $(model rate 0x1000001a0):$(model rate 0x19f) in
0:*)
	plan 1
	tool topdown true
	check_refusal "an older core is refused" 3 "Zen 4 or later.*zen2"
	;;
*:0)
	plan 5
	test_tree 6 "$(rate 0x96 0)"
	;;
*)
	plan 5
	test_tree 8 "$(rate 0x9f 1)"
	;;
esac
finish
