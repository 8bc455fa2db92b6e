# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # shares scripts/test's variables
#
# Run the jobs, a few at a time.

# run_in_guest KEY
run_in_guest() {
	local place kernel cpu variant boot module alone limit batch=() copy=()

	read_job "$1"
	# shellcheck disable=SC2086 # a list of files
	limit=$(total_limit ${job_tests[$1]})
	[[ -z $variant ]] || batch=(--variant "$variant")
	if [[ $mode == all && $1 == "guest|$DEFAULT_KERNEL|$DEFAULT_CPU||||" ]]; then
		tests/runner/install_collection "$TMP/kselftest" || return
		batch=(--kselftest "$TMP/kselftest") copy=(--copy "$TMP/kselftest")
	fi
	# shellcheck disable=SC2086 # a list of options
	watch "$1" scripts/run --no-module --kernel "$kernel" --cpu "$cpu" \
		--timeout $((limit + 120)) $boot "${copy[@]}" \
		env ZENPMU_SEED="$ZENPMU_SEED" tests/runner/batch "${batch[@]}"
}

# run_job KEY: in a subshell, which starts without the parent's traps.
run_job() {
	local place kernel cpu variant boot module alone

	cleanup_commands=()
	trap 'cleanup_at_exit; exit 143' HUP INT TERM
	read_job "$1"
	if [[ $place == guest ]]; then
		run_in_guest "$1"
	else
		ZENPMU_KERNEL=$kernel watch "$1" tests/runner/batch
	fi
}

run_jobs() {
	local key running=0

	for key in "${job_keys[@]}"; do
		((running++ < max_jobs)) || wait -n
		run_job "$key" &
		at_exit stop $!
	done
	wait
}
