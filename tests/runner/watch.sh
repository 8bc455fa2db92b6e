# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # shares scripts/test's variables
#
# Follow a job's output, which has the format of run_kselftest.sh, and judge
# each test. Limits and times are taken out here, since a guest's clock counts
# instructions, and a guest that hangs has no clock at all.

open_logs() {
	mkdir -p "$ZENPMU_BUILD" &&
		LOGS=$(mktemp -d "$ZENPMU_BUILD/logs.XXXX") || exit 2
	: >"$LOGS/results"
}

# record FILE PASSED FAILED SKIPPED TENTHS [DETAIL]: one test's result. It is
# printed in one write, so that jobs do not mix their lines.
record() {
	local verdict=ok detail=${6-} text

	(($2 > 0)) || verdict=skip
	(($3 == 0)) || verdict=FAIL
	printf -v text '%-4s %-22s %3d checks %4d.%d s  %s' "$verdict" \
		"$(test_name "$1")" $(($2 + $3 + $4)) $(($5 / 10)) $(($5 % 10)) \
		"$label"
	echo "$2 $3 $4 $text" >>"$LOGS/results"
	[[ -z $detail ]] || text+=$'\n'"     ${detail//$'\n'/$'\n     '}"
	echo "$text"
}

# begin_test BASENAME
begin_test() {
	local file

	for file in "${pending[@]}"; do
		[[ ${file##*/} != "$1" ]] || current=$file
	done
	started=${EPOCHREALTIME/./} deadline=$((SECONDS + ${time_limit[$current]}))
	planned=-1 passed=0 failed=0 skipped=0 detail="" context=()
}

# count_line LINE: a line of the test's own KTAP. A failed check is shown with
# the comments that lead up to it.
count_line() {
	case $1 in
	"not ok "*)
		((++failed))
		keep_context
		detail+=$1$'\n'
		;;
	"ok "*"# SKIP"*)
		((++skipped))
		detail+=$1$'\n'
		;;
	"ok "*) ((++passed)) ;;
	"1..0 # SKIP"*)
		planned=1 skipped=1
		detail+=${1#1..0 }$'\n'
		;;
	1..[0-9]*) planned=${1#1..} ;;
	*)
		context+=("$1")
		return
		;;
	esac
	context=()
}

keep_context() {
	local first=$((${#context[@]} > 15 ? ${#context[@]} - 15 : 0)) line

	for line in "${context[@]:first}"; do
		detail+=$line$'\n'
	done
	context=()
}

# end_test [WHY_IT_FAILED]: a test that broke off, or that failed with no
# failed check, counts as one more failure.
end_test() {
	local why=${1-} ran=$((passed + failed + skipped)) file rest=()

	[[ $why != exit=* ]] || ((failed == 0)) || why=""
	[[ $why || $ran == "$planned" ]] || why="ran $ran checks, against its plan"
	if [[ $why ]]; then
		((++failed))
		keep_context
		detail+=$why$'\n'
	fi
	((failed == 0)) || detail+="log: ${log#"$PWD"/}"
	record "$current" "$passed" "$failed" "$skipped" \
		$(((${EPOCHREALTIME/./} - started) / 100000)) "${detail%$'\n'}"

	for file in "${pending[@]}"; do
		[[ $file == "$current" ]] || rest+=("$file")
	done
	pending=("${rest[@]}") current=""
}

# follow: read the output until it ends. Fails if a test outlasts its limit.
follow() {
	local line limit

	for (( ; ; )); do
		limit=()
		if [[ $current ]]; then
			((SECONDS < deadline)) || return 1
			limit=(-t $((deadline - SECONDS)))
		fi
		IFS= read -r "${limit[@]}" line || return $(($? > 128))
		echo "$line" >>"$log"
		[[ -z $verbose ]] || echo "$line"

		case $current:$line in
		:"# selftests: zenpmu: "*) begin_test "${line##* }" ;;
		:"rig: "*) [[ $verbose ]] || echo "$line" ;;
		:*) ;;
		*:"# "*) count_line "${line#\# }" ;;
		*:"ok "*" selftests: "*) end_test ;;
		*:"not ok "*" selftests: "*) end_test "${line##* # }" ;;
		*) context+=("$line") ;;
		esac
	done
}

# watch_once COMMAND...: run it with the pending tests as further arguments.
watch_once() {
	local current="" count=${#pending[@]} overdue="" output status file
	local started deadline planned passed failed skipped detail context

	# timeout(1) is here for passing a signal on to the whole process group.
	exec {output}< <(exec timeout -k 120 0 "$@" "${pending[@]}" 2>&1 </dev/null)
	command_pid=$!
	at_exit end_command
	follow <&"$output" || { overdue=1 && kill "$command_pid"; }
	wait "$command_pid"
	status=$? command_pid=""
	exec {output}<&-

	if [[ $overdue ]]; then
		end_test "stopped at its limit of ${time_limit[$current]} s"
	elif [[ $current ]]; then
		end_test "lost in mid-test, with status $status"
	elif ((status != 0 || ${#pending[@]} == count)); then
		# Before the first test or after the last: none is to blame.
		detail="$(tail -n 20 "$log")"$'\n'"status $status; log: ${log#"$PWD"/}"
		for file in "${pending[@]:-shutdown}"; do
			record "$file" 0 1 0 0 "$detail"
			detail=""
		done
		pending=()
	fi
}

end_command() {
	[[ -z $command_pid ]] || { kill "$command_pid" && wait "$command_pid"; }
} 2>/dev/null

# watch KEY COMMAND...: run a job's tests. When one takes its guest down, the
# rest go on in another.
watch() {
	local label log pending

	label=$(job_label "$1")
	read -ra pending <<<"${job_tests[$1]}"
	log=$(mktemp "$LOGS/${label//[^a-z0-9.]/_}.XXXX.log") || exit 2
	while ((${#pending[@]})); do
		watch_once "${@:2}"
	done
	echo "$1" >>"$LOGS/finished"
}

# judge_coverage: of a whole run on the debug kernel, as one more test.
judge_coverage() {
	local label=debug text status

	text=$(tests/runner/coverage build/coverage 2>&1)
	status=$?
	record coverage $((!status)) $((!!status)) 0 0 \
		"$text; the others are in build/coverage/missed"
}

# summarize: print the totals as the last line. Skips alone are a failure.
summarize() {
	local passed=0 failed=0 skipped=0 p f s text

	echo
	while read -r p f s text; do
		((passed += p, failed += f, skipped += s, f == 0)) || echo "$text"
	done <"$LOGS/results"
	for text in "${job_keys[@]}"; do
		grep -qsxF "$text" "$LOGS/finished" && continue
		echo "FAIL did not finish: $(job_label "$text")"
		((++failed))
	done

	if ((failed)); then
		echo "The logs are in ${LOGS#"$PWD"/}. The seed was $ZENPMU_SEED."
	else
		rm -rf "$LOGS"
	fi
	((passed + failed)) || echo "Every test was skipped, which is a failure."
	echo "Took $((SECONDS / 60)) min $((SECONDS % 60)) s."
	text="$passed passed, $failed failed"
	((skipped == 0)) || text+=", $skipped skipped"
	echo "$text"
	((failed == 0 && passed > 0))
}
