#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The README and the user guide give the right answers, run as printed
# runs: native
# only: all
# timeout: 1200
#
# One guest follows the pages in order, in manual/guest.sh. What needs a root that
# may be changed is left to the tests that have one: test_dkms.sh installs and
# removes zenpmu, and test_packages.sh runs the troubleshooting page.

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/manual.sh"

TOUR=zenpmu-1 TESTS=zenpmu-2
DRAW=draw-a-flame-graph-2 COMPILE=a-signal-driven-profiler-1

# frame_weight NAME: from the tooltips of the frames that have this name.
frame_weight() {
	sed -n "s/.*<title>$1 (\([0-9,]*\) cycles.*/\1/p" "$TMP/flamegraph.svg" |
		tr -d , | awk '{ sum += $1 } END { printf "%.0f\n", sum }'
}

# share PART REST: in percent.
share() {
	awk -v part="$1" -v rest="$2" 'BEGIN { print 100 * part / (part + rest) }'
}

# field STEP ROW_REGEX COLUMN: from the first such row.
field() {
	awk -v row="$2" -v column="$3" '$0 ~ row { print $column + 0; exit }' "$TMP/$1.out"
}

check_tour() {
	local sort graph=$TMP/zenpmu-tour.svg

	run_block $TOUR
	check_step "the tour needs no PMU, and its recording is complete" $TOUR \
		"with no PMU.*complete \(held against"
	sort=$(field $TOUR '^unstalled ' 4)
	check_within "zenpmu's has the share of SORT that an unstalled one has" \
		"$sort" "$(field $TOUR '^zenpmu  ' 4)" 8
	check_le "mainline's has lost much of it" $((${sort%.*} - 12)) \
		"$(field $TOUR '^mainline ' 4)"
	check_eq "the flame graph comes back, with both" "mainline zenpmu" \
		"$(sed -En 's/.*<title>(mainline|zenpmu) .*/\1/p' "$graph" | sort | xargs)"
}

# The whole suite cannot run inside one of its tests, so the README's command for
# it is given the name of one.
check_readme() {
	ZENPMU_BUILD=$TMP/build step $TESTS \
		bash -ec "sudo() { \"\$@\" period; }; . ./$TESTS.sh"
	check_step "the command for the tests runs one" $TESTS "[1-9][0-9]* passed, 0 failed"
	check "its way to install is the guide's" \
		cmp "$TMP"/{"$INSTALL_BLOCK",on-your-own-host-1}.sh
	check_step "its own example is complete, and prints IPC" on-your-own-host-2 \
		"complete \(held against.* ipc "
}

check_profile() {
	check_step "the recording is verified" record-and-verify-1 "complete \(held against"
	check_eq "the graph is as wide as the sum of the periods" \
		"$(field report "Event count" 5)" "$(frame_weight all)"
	check_within "it splits the work 70 to 30" 70 \
		"$(share "$(frame_weight hot_a)" "$(frame_weight hot_b)")" 3
	check_ge "a command's name may hold a space" "$(frame_weight hot_a)" \
		"$(frame_weight "a worker")"
	check_step "the timeline has a replay between two live stretches" \
		see-what-a-stall-did-1 "all +\|[- ]*-[- ]*r[-r ]*-[- ]*\|"
}

check_count() {
	local trust=know-whether-a-count-can-be-trusted

	check_within "stat has the model's IPC" 1.25 "$(field count-a-command-1 ' ipc ' 1)" 0.02
	check_step "AMD's names count" use-the-names-in-amd-s-manuals-2 "[1-9][0-9]{6} +ex_ret_ops"
	check_step "an estimate with no error bar names the cure" $trust-1 "zenpmu adopt all"
	check_step "which gives it one, and moves the watchdog" $trust-2 \
		"watchdog: on zenpmu.*\+- [0-9.]+% +cycles"
	check_step "plain perf prints IPC" use-plain-perf-1 "1\.2[0-9] +insn per cycle"
	check_within "top-down finds the model's share of back-end stalls" 40 \
		"$(field find-the-bottleneck-1 ^backend_bound 2)" 2
}

check_monitor() {
	check_within "a busy service has the model's IPC" 1.25 \
		"$(field ipc-for-each-service-1 'busy.service.* ipc' 3)" 0.01
	check_empty "an idle one has no line" "$(field ipc-for-each-service-1 idle.service 1)"
	check_step "the timer writes the metrics" textfile "zenpmu_loaded 1"
}

check_profiler() {
	check_eq "the signal-driven profiler compiles without a warning" 0 \
		"$(cat "$TMP/$COMPILE".{status,out})"
	check_within "its signals split the work 75 to 25" 75 \
		"$(share "$(field "${COMPILE%1}2" heavy 1)" "$(field "${COMPILE%1}2" light 1)")" 3
}

# The guide's pages, in the order in which the README lists them.
for page in $(grep -Po '^\|.*\(docs/\Kguide/[a-z-]+' "$CHECKOUT/README.md") \
	../README signals; do
	[[ $page == guide/troubleshooting ]] || split_page "$page"
done
cp "$TMP/$COMPILE.c" "$TMP/profiler.c"
# The README shows the tour's output only after its second command.
mv "$TMP/$TESTS.text" "$TMP/$TOUR.text"
ln -s "$CHECKOUT/scripts" "$TMP"
in_test_dkms=("$INSTALL_BLOCK" "$REMOVE_BLOCK" on-your-own-host-1)
printf '%s\n' "${in_test_dkms[@]}" $TOUR $TESTS $DRAW $COMPILE |
	grep -vxFf - "$TMP/blocks" >"$TMP/guest-blocks"
use_kernel 6.12

ktap_plan 28
cd "$TMP" || exit
run_block_in_root $COMPILE
check "a guest follows the pages" \
	"$CHECKOUT/scripts/run" --no-module "$CHECKOUT/tests/manual/guest.sh"
check_step "at the next boot, zenpmu adopts samples" reboot "adopt: samples"
check_tour
check_readme
ROOT=$(rig_tour_root) run_block_in_root $DRAW
check_profile
check_count
check_monitor
check_profiler
check_empty "no command fails" "$(grep -Lx 0 ./*.status)"
for block in "${in_test_dkms[@]}"; do
	rm -f "$block".*
done
check_every_block_ran
check_shown_outputs "$TMP"/*.text
ktap_finish
