# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154 # shares scripts/test's variables
#
# Choose the tests and pack them into jobs. A job is a list of tests that run
# one after the other in one place: a guest, usually.

KERNELS="6.1 6.12 latest debug"
PROFILES="legacy zen2 zen4 zen5 hygon none stock"
VARIANTS="borrow borrow-busy throttle"
DEFAULT_KERNEL=6.12
DEFAULT_CPU=zen4
DEBUG_SLOWDOWN=5

# A job's key is "place|kernel|cpu|variant|boot|module|alone", where "alone"
# keeps apart jobs that would otherwise be one.
job_keys=()
declare -A job_tests time_limit

is_in() {
	[[ $1 != *" "* && " $2 " == *" $1 "* ]]
}

# test_name FILE
test_name() {
	local name=${1##*/}

	name=${name#test_}
	echo "${name%.*}"
}

# read_job KEY: set the variables that the key holds.
read_job() {
	IFS='|' read -r place kernel cpu variant boot module alone <<<"$1"
}

# add_to_job KEY FILE
add_to_job() {
	[[ -v job_tests[$1] ]] || job_keys+=("$1")
	is_in "$2" "${job_tests[$1]-}" || job_tests[$1]+="$2 "
}

# add_run FILE [TARGET]: one run of the test whose header was read last. The
# target, such as 6.1/zen2, outranks the test's own boot line, which outranks
# the command line.
add_run() {
	local kernel=${only_kernel:-$DEFAULT_KERNEL} cpu=${only_cpu:-$DEFAULT_CPU}
	local variant=$only_variant boot=" ${header[boot]}" target=${2-}
	local place=guest alone="" word

	while [[ $boot =~ \ --(kernel|cpu)\ +([^ ]+) ]]; do
		printf -v "${BASH_REMATCH[1]}" %s "${BASH_REMATCH[2]}"
		boot=${boot/"${BASH_REMATCH[0]}"/}
	done
	for word in ${target//\// }; do
		if is_in "$word" "$KERNELS"; then
			kernel=$word
		elif is_in "$word" "$PROFILES"; then
			cpu=$word
		elif is_in "$word" "$VARIANTS"; then
			variant=$word
		else
			die "$1: '$word' is no kernel, profile or variant"
		fi
	done

	[[ ${header[fresh]} == no ]] || alone=$1
	if [[ ${header[runs]} == native ]]; then
		place=native cpu="" alone=$1
	elif [[ $mode == host ]]; then
		place=host kernel="" cpu="" boot=""
	fi
	add_to_job "$place|$kernel|$cpu|$variant|${boot# }|${header[module]}|$alone" "$1"
}

# add_runs FILE: that run, and the repeats that the command line leaves open.
add_runs() {
	local target

	add_run "$1"
	[[ -z $only_variant ]] || return 0
	for target in ${header[variants]}; do
		add_run "$1" "$target"
	done
	[[ -z $only_kernel$only_cpu ]] || return 0
	[[ -z $matrix && $mode != soak ]] || header[also]+=" ${header[matrix]}"
	for target in ${header[also]}; do
		add_run "$1" "$target"
	done
}

# plan_script FILE NAMED
plan_script() {
	read_header "$1" || exit 2
	time_limit[$1]=${header[timeout]}
	[[ $mode != quick ]] || return 0
	[[ $mode != host || ${header[runs]} == host-safe ]] || return 0
	[[ $2 || -z ${header[only]} || $mode == @(soak|"${header[only]}") ]] ||
		return 0
	[[ -z $only_variant ]] || is_in "$only_variant" "${header[variants]}" ||
		return 0

	# A campaign names its own kernel and limit. --soak moves all others.
	if [[ ${header[only]} != soak ]]; then
		if [[ $mode == soak ]]; then
			[[ ${header[runs]} != native ]] || return 0
			local only_kernel=${only_kernel:-debug}
		fi
		[[ $only_kernel != debug ]] || ((time_limit[$1] *= DEBUG_SLOWDOWN))
	fi
	if [[ $mode == @(all|soak) ]]; then
		add_runs "$1"
	else
		add_run "$1"
	fi
}

plan_unit() {
	time_limit[$1]=180
	[[ $mode == host || $only_variant ]] || add_to_job "unit||||||" "$1"
}

# The shared boot holds most of the tests. It is dealt out over the guests
# that may run at once. Only a plain run needs it: others have jobs enough.
split_shared_boot() {
	local key="guest|${only_kernel:-$DEFAULT_KERNEL}|${only_cpu:-$DEFAULT_CPU}"
	local files i

	key+="|$only_variant|||"
	read -ra files <<<"${job_tests[$key]-}"
	((${#files[@]} >= 2 * max_jobs)) || return 0
	job_tests[$key]=""
	for i in "${!files[@]}"; do
		if ((i % max_jobs)); then
			add_to_job "$key$((i % max_jobs))" "${files[i]}"
		else
			add_to_job "$key" "${files[i]}"
		fi
	done
}

# Long jobs go first, so that none is left to run alone at the end. The time
# limits are the estimate.
sort_jobs() {
	local key

	mapfile -t job_keys < <(
		for key in "${job_keys[@]}"; do
			# shellcheck disable=SC2086 # a list of files
			echo "$(total_limit ${job_tests[$key]}) $key"
		done | sort -snr | cut -d' ' -f2-
	)
}

# total_limit FILE...
total_limit() {
	local file total=0

	for file; do
		((total += time_limit[$file]))
	done
	echo "$total"
}

# plan_jobs [NAME]...
plan_jobs() {
	local pattern file found

	if [[ $mode == quick && $# == 0 ]]; then
		time_limit[tests/runner/build_module]=300
		add_to_job "unit||||||module" tests/runner/build_module
	fi
	for pattern in "${@:-*}"; do
		found=""
		pattern=${pattern##*/} pattern=${pattern#test_}
		pattern=${pattern%.sh} pattern=${pattern%.c}
		for file in tests/test_$pattern.sh tests/unit/$pattern.c; do
			[[ -e $file ]] || continue
			found=1
			case $file in
			*.c) plan_unit "$file" ;;
			*) plan_script "$file" "${1:+named}" ;;
			esac
		done
		[[ $found ]] || die "no test is called '$pattern'; see --list"
	done
	((${#job_keys[@]})) || die "none of these tests runs with these options"
	[[ $mode != plain ]] || split_shared_boot
	sort_jobs
}

# job_label KEY
job_label() {
	local place kernel cpu variant boot module alone words

	read_job "$1"
	read -ra words <<<"${place#guest} ${kernel##*/} $cpu $variant $boot $module"
	echo "${words[*]}"
}

list_jobs() {
	local key file

	for key in "${job_keys[@]}"; do
		job_label "$key"
		for file in ${job_tests[$key]}; do
			header[title]=""
			[[ $file != *.sh ]] || read_header "$file"
			printf '  %-22s %s\n' "$(test_name "$file")" "${header[title]}"
		done
	done
}
