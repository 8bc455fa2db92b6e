#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Each format field reaches the counter
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

MILLIONS=100
# The terms, and the raw event that they stand for. The rates all differ.
TERMS=("event=0x1c2" "event=0x29,umask=2" "event=0xc0,cmask=2"
	"event=0xc0,cmask=2,inv" "event=0xc0,cmask=2,edge")
RAW=(0x1000000c2 0x229 0x20000c0 0x28000c0 0x20400c0)

plan ${#TERMS[@]}
events=("${TERMS[@]/#/--event=zenpmu/}")
perf_stat "${events[@]/%//u}" spin "${MILLIONS}M"
for i in "${!TERMS[@]}"; do
	check_within "${TERMS[i]}" $(($(model rate "${RAW[i]}") * MILLIONS)) \
		"$(stat_count $((i + 1)))" 1%
done
finish
