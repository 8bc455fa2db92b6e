#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu list describes every event and metric, and stat takes AMD's names
# runs: rig-only
# matrix: 6.1 latest zen2 zen5

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

# Those of perf's names that zenpmu's terms cannot spell.
unspellable() {
	jq -r '.events[] | select(.terms | test("^((event|umask|cmask|inv|edge)=[0-9a-fx]+,?)+$") | not) | .name' \
		"$TMP/list"
}

need_tool
plan 8
shorten_kallsyms
tool list
cp "$REPORT" "$TMP/list"
check_report "each event and metric has a description" 0 \
	'.events[], .metrics[] | select(.description | length < 5) | .name' ""
check_eq "the driver's events are all there" \
	"$(compgen -G "$PMU/events/zen_*" | wc -l)" \
	"$(report '[.events[] | select(.source == "zenpmu")] | length')"
check_ge "and perf's" 150 "$(report '[.events[] | select(.source == "perf")] | length')"
check_empty "each in terms that zenpmu has" "$(unspellable)"
tool list 'zen_dtlb_walks_?m'
check_report "a pattern selects" 0 '.events[].name, .metrics[]' zen_dtlb_walks_2m
tool list nonesuch
check_report "or finds nothing" 1 '.events[]' ""

tool stat -e '{instructions:u,EX_RET_BRN:u,ls_dispatch.ld_dispatch:u}' -- spin 50M
check_report "AMD's names count on zenpmu, and keep their spelling" 0 \
	'.events[1:][] | .name + "@" + .pmu' \
	"EX_RET_BRN:u@zenpmu ls_dispatch.ld_dispatch:u@zenpmu"
check_within "at the model's rate" "$(model rate 0x129)" \
	"$(report '1e6 * .events[2].count / .events[0].count')" 0.1%
finish
