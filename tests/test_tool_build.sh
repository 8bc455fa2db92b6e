#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The zenpmu command links statically, and installs with its manual
# runs: native
# matrix: 6.1
# only: all
# timeout: 600

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

COMMANDS=(adopt doctor verify expand stat topdown list status metrics)
clone=$TMP/zenpmu
prefix=$TMP/usr
PATH=$prefix/bin:$PATH

test_static() {
	in_root cmake -S "$clone/tools/zenpmu" -B static -DCMAKE_BUILD_TYPE=Debug \
		-DCMAKE_C_FLAGS=-Werror -DCMAKE_EXE_LINKER_FLAGS=-static \
		-DCMAKE_INSTALL_PREFIX="$prefix" >/dev/null
	check "it builds by itself" \
		in_root cmake --build static -j"$(nproc)" --target install
	check_match "into one static file" "statically linked" \
		"$(in_root file "$prefix/bin/zenpmu")"
	check_eq "which runs outside the root, with the module's version" \
		"zenpmu $(source_version "$clone")" "$(zenpmu --version)"
}

without_json_c() {
	in_root --tmpfs /usr/include/json-c "$@"
}

test_missing_library() {
	check_match "without json-c, CMake says what is missing and goes on" \
		"libjson-c-dev.*Generating done" \
		"$(without_json_c cmake -S "$clone" -B bare -DKERNEL_DIR="$HEADERS" 2>&1)"
	check_match "with the module as a target, and not the command" \
		"^... module\$" "$(in_root cmake --build bare --target help |
			grep -E '^... (module|zenpmu)$')"
	check_empty "the test programs leave it out too" \
		"$(without_json_c make -n -C "$clone/tests" OUTPUT="$TMP/progs" 2>&1 |
			grep -E 'tools/zenpmu|\*\*\*')"
}

undocumented_options() {
	local command option page

	for command in "${COMMANDS[@]}"; do
		page=$(cat "$prefix"/share/man/man1/zenpmu{,-"$command"}.1) ||
			echo "$command has no page"
		for option in $(zenpmu "$command" --help | grep -Eo ' --[a-z-]+'); do
			[[ ${page//\\/} == *"$option"* ]] || echo "$command $option"
		done
	done
}

# completions WORD...: of the last one.
completions() {
	local COMP_WORDS=(zenpmu "$@") COMP_CWORD=$#

	_zenpmu zenpmu "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

test_manual() {
	check_empty "each option is in its manual page" "$(undocumented_options)"
	# shellcheck source=tools/zenpmu/completion.bash
	. "$prefix/share/bash-completion/completions/zenpmu"
	check_eq "commands complete" "--help --version ${COMMANDS[*]}" \
		"$(completions '')"
	check_eq "options complete" "--save --receipt --ledger --timeline --json --help" \
		"$(completions verify --)"
	check_eq "settings complete" samples "$(completions adopt s)"
	check_eq "events complete" "cycles,instructions" \
		"$(completions stat -e cycles,ins)"
	check_eq "the measured command completes" "test_missing_library" \
		"$(completions topdown -l 1 -- test_missing_l)"
}

accepted_mistakes() {
	local words

	for words in "" nonesuch "doctor x" "status --nonesuch" "verify a -" \
		"verify --receipt" "verify --save -" stat "stat -a -p 1" \
		"stat -p me" "topdown -l 3 true" "adopt some" "adopt all none" \
		"expand a" "expand a -" "expand -g 0 a b" "expand -g 2x a b" \
		"stat -I 0 -a" "stat -r 2 -a" "stat -r 2 -I 9 true" "stat -C x" \
		"stat -G a -p 1" "stat -G a --for-each-cgroup b" "topdown -G a,b" \
		"list a b" "metrics x" "verify --timeline=x"; do
		# shellcheck disable=SC2086 # a command line
		zenpmu $words </dev/null >"$TMP/out" 2>"$TMP/err"
		[[ $? == 2 && -s $TMP/err && ! -s $TMP/out ]] || echo "'$words'"
	done
}

use_kernel "${ZENPMU_KERNEL:=6.12}" "$DEVELOPER_PACKAGES"
fresh_clone "$clone"

ktap_plan 15
test_static
test_missing_library
test_manual
check_empty "bad usage gets a message and status 2" "$(accepted_mistakes)"
check_fails "output that cannot be written is an error" "No space" \
	sh -c 'zenpmu --help >/dev/full'
check_fails "and so is one that is closed" "Bad file" \
	sh -c 'zenpmu --version >&-'
ktap_finish
