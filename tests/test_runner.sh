#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The runner and the closing checks notice every kind of failure
# runs: native
# timeout: 120
# shellcheck disable=SC2016 # the fixtures expand their own variables

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/fixture.sh"

# verdict TITLE EXPECTED BODY [HEADER_LINE]
verdict() {
	fixture one native "${@:3}"
	check_eq "$1" "$2" "$(sandbox_test one)"
}

# balance [SED_SCRIPT]: judge books that balance, after the script's change.
balance() {
	local terms=(
		accepted=10 emitted=4 merged=2 filtered=1 dropped=2 queued=1
		dropped_no_ring=2 borrowed=0 adopted=0 counted=15 period_emitted=5
		period_filtered=4 period_dropped=3 period_queued=2
		period_unfinished=1
	)

	printf '%s\n' "${terms[@]/=/ }" | sed "${1-}" >"$TMP/ledger"
	echo "id=7 mode=own sampling=1 ${terms[*]}" | sed "${1-}" >"$TMP/events"
	awk -f "$CHECKOUT/tests/lib/balance.awk" "$TMP/ledger" "$TMP/events"
}

make_sandbox "$CHECKOUT"
ktap_plan 15

verdict "passes and skips are counted" "0: 1 passed, 0 failed, 1 skipped" \
	'ktap_plan 2; check_within a 100 102 2%; skip b why; ktap_finish'
verdict "assertions fail on wrong and on missing values" "1: 0 passed, 6 failed" \
	'ktap_plan 6; check_eq a 1 2; check_eq b "" ""; check_within c 100 102.1 2%
	check_le d 1 ""; check e false; check_fails f . echo; ktap_finish'
verdict "a test that ends early fails" "1: 1 passed, 1 failed" \
	'ktap_plan 2; pass a'
verdict "a program that dies fails" "1: 1 passed, 1 failed" \
	'ktap_plan 2; run_checks sh -c "echo ok - a; exit 3"; ktap_finish'
verdict "a run of nothing but skips fails" "1: 0 passed, 0 failed, 1 skipped" \
	'skip_all why'
verdict "a test that hangs fails" "1: 0 passed, 1 failed" \
	'ktap_plan 1; nap 100; pass a' '# timeout: 1'
verdict "a misspelt header is refused" \
	"2: tests/test_one.sh: unknown header key 'fersh'" : '# fersh: yes'

# In place of the rig: skip the options, and run the batch right here.
printf '%s\n' '#!/bin/bash' 'until [[ $1 == */batch ]]; do shift; done' \
	'"$@"; exit "${STATUS:-$?}"' >"$SANDBOX/scripts/run"
chmod +x "$SANDBOX/scripts/run"
fixture lost rig-only 'ktap_plan 1; kill -KILL $PPID'
fixture next rig-only 'ktap_plan 1; pass a; ktap_finish'
check_eq "a lost guest fails its test, and the next runs in another" \
	"1: 1 passed, 1 failed" "$(sandbox_test lost next)"
check_eq "a guest that fails after its last test fails the run" \
	"1: 1 passed, 1 failed" "$(STATUS=1 sandbox_test next)"
printf '#!/bin/sh\n' >"$SANDBOX/scripts/run"
check_eq "a guest that runs nothing fails all its tests" \
	"1: 0 passed, 2 failed" "$(sandbox_test lost next)"

check "books that balance pass" balance
check_fails "a missing sample is found" "ledger: accepted" balance 's/emitted 4/emitted 3/'
check_fails "a drop with no reason is found" "event 7: dropped" balance 's/ring=2/ring=1/'
check_fails "a missing period is found" "event 7: counted" balance 's/=15/=16/'
check_fails "a missing term is found" "no merged" balance '/^merged/d'
ktap_finish
