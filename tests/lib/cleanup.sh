# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Leave the machine as it was found, however the script ends: a scratch
# directory ($TMP), settings that are put back, and background processes.

cleanup_commands=()

# at_exit COMMAND...: run it at the end, before those registered earlier.
at_exit() {
	cleanup_commands+=("${*@Q}")
}

# cleanup_to DEPTH: run the registered commands until DEPTH of them are left.
cleanup_to() {
	local command

	while ((${#cleanup_commands[@]} > $1)); do
		command=${cleanup_commands[-1]}
		unset 'cleanup_commands[-1]'
		eval "$command"
	done
}

# A second Ctrl-C must not cut this short.
cleanup_at_exit() {
	trap '' HUP INT TERM
	cleanup_to 0
}

# scoped COMMAND...: run it, then undo what it set and end what it started.
scoped() {
	local scope_depth=${#cleanup_commands[@]} scope_status

	"$@"
	scope_status=$?
	cleanup_to "$scope_depth"
	return "$scope_status"
}

# put FILE VALUE
put() {
	echo "$2" >"$1"
}

# A module's parameter files go when it is unloaded.
put_back() {
	[[ ! -e $1 || $(<"$1") == "$2" ]] || put "$1" "$2"
}

# set_file FILE VALUE: write a setting, and put the old value back at the end.
set_file() {
	local old

	old=$(<"$1") || bail "cannot read $1"
	at_exit put_back "$1" "$old"
	put "$1" "$2" || bail "cannot write '$2' to $1"
}

# set_sysctl NAME VALUE, as in: set_sysctl kernel.perf_event_paranoid 2
set_sysctl() {
	set_file "/proc/sys/${1//.//}" "$2"
}

# set_kernel_sample_rate RATE: it can be written only while the kernel is free to
# lower it.
set_kernel_sample_rate() {
	set_sysctl kernel.perf_cpu_time_max_percent 25
	set_sysctl kernel.perf_event_max_sample_rate "$1"
	set_sysctl kernel.perf_cpu_time_max_percent 0
}

# stop PID [SIGNAL]: end a background process and return its status. A pid
# that is no longer this shell's job may be a stranger's by now.
stop() {
	jobs -p >"$TMP/jobs"
	if [[ $'\n'$(<"$TMP/jobs")$'\n' == *$'\n'$1$'\n'* ]]; then
		kill -s "${2:-TERM}" "$1"
		kill -s CONT "$1"
	fi
	wait "$1"
} 2>/dev/null

# background COMMAND...: start it, with its pid in $!, and kill it at the end.
background() {
	"$@" &
	at_exit stop $! KILL
}

TMP=$(mktemp -d -t zenpmu.XXXXXX) || exit
# Some tests run commands as another user.
chmod 755 "$TMP"
at_exit rm -rf "$TMP"
# A child that is signalled between its fork and its exec runs the trap too.
trap '((BASHPID != $$)) || cleanup_at_exit' EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM
