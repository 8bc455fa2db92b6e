#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A DWARF profile of redis-server is true through a stall
# runs: native
# only: all
# timeout: 900
#
# A guest records, on own and on borrowed counters. The same root's perf unwinds
# the stacks natively, since that would take minutes under emulation.
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

PACKAGES=redis-server

# profile NAME: each named function's inclusive share, into $TMP/NAME.
profile() {
	in_root perf report -i "$1.data" --force --stdio --quiet --children \
		--no-inline -g none --sort symbol 2>"$TMP/$1.err" |
		awk '$3 == "[.]" && $4 !~ /^0x/ { print $4, $1 + 0 }' >"$TMP/$1"
	[[ -s $TMP/$1 ]] || bail "$1 has no profile: $(<"$TMP/$1.err")"
}

# compare NAME: set $error to the distance in points, and $worst to the name, of
# the function that is furthest from the truth among those above 5% in either.
compare() {
	profile "$1"
	read -r error worst < <(awk '
		FNR == NR { truth[$1] += $2; next }
		{ share[$1] += $2; truth[$1] += 0 }
		END {
			for (name in truth) {
				if (truth[name] <= 5 && share[name] <= 5)
					continue
				functions++
				distance = share[name] - truth[name]
				distance = distance < 0 ? -distance : distance
				if (distance >= error) {
					error = distance
					worst = name
				}
			}
			printf "%.2f %s, %.2f%% for %.2f%%, of %d functions\n",
			       error, worst, share[worst], truth[worst], functions
		}' "$TMP/truth" "$TMP/$1")
	diag "$1: $worst"
}

# count_records NAME: set $samples, $stacks, $unwound and $losses.
count_records() {
	stacks=$(in_root perf report -i "$1.data" --force -D 2>/dev/null |
		grep -c 'ustack: size [1-9]')
	read -r samples unwound losses < <(
		in_root perf script -i "$1.data" --force --no-inline \
			--show-lost-events -F pid,ip,sym 2>/dev/null | awk '
			/PERF_RECORD_LOST/ { losses++; next }
			/^ *[0-9]+ *$/ { samples++ }
			$2 == "main" { unwound++ }
			END { print samples + 0, unwound + 0, losses + 0 }')
	diag "$1: $samples samples, $unwound reach main(), $losses LOST records"
}

# check_pauses NAME: two checks. From about one place in 2,000, perf cannot unwind
# a whole stack, whichever driver has copied it.
check_pauses() {
	count_records "pauses-$1"
	check_eq "$1: in the pauses, nothing is lost and each sample has a stack" \
		"0 $samples" "$losses $stacks"
	check_ge "$1: perf unwinds them to main()" $((samples - 4)) "$unwound"
}

record_in_guest() {
	(cd "$TMP" && "$CHECKOUT/scripts/run" --kernel "$ZENPMU_KERNEL" \
		--with "$PACKAGES" "$CHECKOUT/tests/redis/guest.sh")
}

use_kernel "$ZENPMU_KERNEL" "$PACKAGES"
ktap_plan 13
check "a guest makes the recordings, and its ledger is in order" record_in_guest &&
	diag "$(grep '^# [a-z]' "$TMP/check.out")"

profile truth
check_eq "the unstalled recording on cpu has lost nothing" 0 \
	"$(in_root perf report -i truth.data --force --stats | grep -c LOST)"
check_ge "perf unwinds it to main()" 90 "$(sed -n 's/^main //p' "$TMP/truth")"
compare stall-cpu
check_ge "stalled, cpu is more than 10 points off" 10 "$error"
for mode in own borrow; do
	compare stall-$mode
	check_le "$mode: each function above 5% is within 3 points" 3 "$error"
done

check_pauses cpu
check_ge "the pauses fill three quarters of its ring" $((4 * 48)) "$samples"
check_pauses own
check_pauses borrow
ktap_finish
