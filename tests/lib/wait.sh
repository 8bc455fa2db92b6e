# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Waiting, always with a deadline. In a guest these are the guest's seconds.

# Nothing is ever written here: a read that times out is a sleep with no fork.
exec {wait_never}<> <(:)

# nap SECONDS
nap() {
	read -r -t "$1" -u "$wait_never" || :
}

# wait_until SECONDS COMMAND...: poll until the command succeeds. Fails if it
# still does not after that many whole seconds.
wait_until() {
	local wait_end=$((${EPOCHREALTIME/./} + $1 * 1000000)) wait_now

	while wait_now=${EPOCHREALTIME/./} && ! "${@:2}"; do
		((wait_now < wait_end)) || return 1
		nap 0.02
	done
}

# prints TEXT COMMAND..., as in: wait_until 5 prints 2 live events
prints() {
	[[ $("${@:2}") == "$1" ]]
}

# at_least NUMBER COMMAND..., as in: wait_until 5 at_least 1 ledger queued
at_least() {
	local printed

	printed=$("${@:2}") && [[ $printed =~ ^[0-9]+$ ]] && ((printed >= $1))
}

# is_stopped PID
is_stopped() {
	[[ $(<"/proc/$1/stat") == *") T "* ]]
}

# await_quiet: let the programs that pass a test's output on go back to sleep,
# or a CPU's event counts them too. It gives up beside a busy process.
await_quiet() {
	local running tries=50

	while read -r _ _ _ running _ </proc/loadavg &&
		[[ $running != 1/* ]] && ((tries--)); do
		nap 0.002
	done
}
