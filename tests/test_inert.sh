#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Loading changes no register and no other perf command
# runs: rig-only
# fresh: yes
# also: 6.1 latest
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

GENERIC=(cycles cpu-cycles instructions branches branch-instructions
	branch-misses cache-references cache-misses stalled-cycles-frontend
	stalled-cycles-backend ref-cycles)

# opened COMMAND ARGUMENT...: the events that this perf command opens.
opened() {
	perf "$1" -vv "${@:2}" true 2>&1 | awk -f "$TEST_LIB/opened.awk" |
		xargs
}

survey() {
	opened stat
	opened stat "${GENERIC[@]/#/--event=}"
	opened record -o "$DATA" -B -N --no-bpf-event
}

plan 9
skip_kernel_symbols
mapfile -t before <<<"$(survey)"

# Reading the registers is the only way to learn whether they are there.
unwritten=$(register_accesses | grep -v rdmsr)
check "the module loads" load_module
check_eq "it writes no register" "$unwritten" \
	"$(register_accesses | grep -v rdmsr)"
untouched=$(register_accesses)
cat "$PMU"/{type,format/*,events/*,caps/*} "$BOOKS"/* >/dev/null
nap 5
check_eq "and then makes no access at all" "$untouched" "$(register_accesses)"
check_empty "it poses as neither a core nor an uncore PMU" \
	"$(find "$PMU/" -maxdepth 1 -name 'cpu*')"

mapfile -t after <<<"$(survey)"
check_eq "perf stat opens the same events" "${before[0]}" "${after[0]}"
check_eq "so does perf stat -e with each generic name" \
	"${before[1]}" "${after[1]}"
check_eq "so does perf record" "${before[2]}" "${after[2]}"
check_empty "none of them reaches zenpmu" "$(<"$BOOKS/events")"

untouched=$(register_accesses)
unload_module
check_eq "unloading touches no register" "$untouched" "$(register_accesses)"
finish
