#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A system-wide recording maps the kernel, and its samples have symbols
# runs: host-safe
# matrix: 6.1 latest
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/samples.sh"

# perf prints the record as [START(LENGTH) @ PGOFF]. The shell's arithmetic
# wraps at 64 bits, which leaves the difference of two addresses right.
kernel_map_is_sound() {
	local shape='\[(0x[0-9a-f]+)\((0x[0-9a-f]+)\) @ (0x[0-9a-f]+)' offset

	[[ $(grep -m 1 'PERF_RECORD_MMAP.*kernel.kallsyms' "$1") =~ $shape ]] ||
		return
	diag "${BASH_REMATCH[0]}"
	offset=$((BASH_REMATCH[3] - BASH_REMATCH[1]))
	((BASH_REMATCH[1] && offset >= 0 && offset < BASH_REMATCH[2]))
}

plan 4
# With build ids, or perf takes the headers' stub of a vmlinux for the kernel.
check "perf record runs" perf record -q -o "$DATA" --no-buildid-cache \
	--no-bpf-event -a -e zenpmu/cycles/ -- sleep 2
perf report -i "$DATA" -D >"$TMP/dump"
check "the kernel's map holds its own offset" kernel_map_is_sound "$TMP/dump"

list_samples ip,sym,dso
check_range "there are kernel samples" 10 - "$(samples_with kernel.kallsyms)"
check_eq "and each has a symbol" 0 \
	"$(samples_with '\[unknown\].*kernel.kallsyms')"
finish
