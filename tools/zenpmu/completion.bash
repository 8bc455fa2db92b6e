# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for zenpmu. Commands and options come from its own help.

# _zenpmu_offer PREFIX COMPGEN_ARGUMENT...
_zenpmu_offer() {
	mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_zenpmu_offer_files() {
	compopt -o filenames 2>/dev/null
	_zenpmu_offer "$1" -f
}

# Only the last of a list of events is completed.
_zenpmu_offer_events() {
	local last=${1##*[,\{]} events=(/sys/bus/event_source/devices/*/events/zen_*)

	[[ -e ${events[0]} ]] || events=()
	_zenpmu_offer "$last" -P "${1%"$last"}" -W "${events[*]##*/} cycles
		instructions branches branch-misses cache-references cache-misses"
}

# Print the index of the word at which the measured command begins, if it has.
_zenpmu_command_start() {
	local i

	for ((i = 2; i <= COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		--) ((i == COMP_CWORD)) || echo $((i + 1)); return ;;
		-[CGIelopr] | --cgroup | --cpu | --event | --for-each-cgroup | \
			--interval-print | --level | --output | --pid | --repeat) ((i++)) ;;
		-*) ;;
		*) echo "$i"; return ;;
		esac
	done
}

_zenpmu() {
	local word=$2 command=${COMP_WORDS[1]} start='' pids

	COMPREPLY=()
	[[ $command != stat && $command != topdown ]] ||
		start=$(_zenpmu_command_start)
	if ((COMP_CWORD == 1)); then
		_zenpmu_offer "$word" -W "--help --version
			$("$1" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
	elif [[ $start == "$COMP_CWORD" ]]; then
		_zenpmu_offer "$word" -c
	elif [[ $start ]]; then
		_zenpmu_offer_files "$word"
	elif [[ $word == -* ]]; then
		_zenpmu_offer "$word" -W "$("$1" "$command" --help 2>/dev/null |
			sed -n 's/^  [- ].[, ] \(--[a-z-]*\).*/\1/p')"
	else
		case $command:$3 in
		stat:-e | stat:--event) _zenpmu_offer_events "$word" ;;
		expand:-g | expand:--max-growth) ;;
		adopt:*) _zenpmu_offer "$word" -W "none samples all" ;;
		topdown:-l | topdown:--level) _zenpmu_offer "$word" -W "1 2" ;;
		*:-p | *:--pid)
			pids=(/proc/[0-9]*)
			_zenpmu_offer "$word" -W "${pids[*]##*/}"
			;;
		verify:* | expand:* | *:-o | *:--output) _zenpmu_offer_files "$word" ;;
		esac
	fi
}

complete -F _zenpmu zenpmu
