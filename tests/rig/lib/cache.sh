# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The rig's cache, which all checkouts share. An entry's name holds a hash of
# its inputs, so an entry is never changed: it is made under a lock as
# NAME.part and renamed when it is whole.

RIG_CACHE=${ZENPMU_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/zenpmu}
RIG_CACHE=$(realpath -m "$RIG_CACHE")

rig_say()
{
	echo "rig: $*" >&2
}

rig_die()
{
	rig_say "$*"
	exit "$RIG_EXIT_SETUP"
}

# rig_key WORD...: a short hash of the words.
rig_key()
{
	printf '%s\n' "$@" | sha256sum | cut -c1-12
}

# rig_sum FILE...: a short hash of the files' contents.
rig_sum()
{
	cat "$@" | sha256sum | cut -c1-12
}

# rig_lock PATH: hold PATH's lock until the calling (sub)shell ends.
rig_lock()
{
	local fd

	mkdir -p "${1%/*}" && exec {fd}>"$1.lock" || exit "$RIG_EXIT_SETUP"
	flock -n "$fd" && return
	rig_say "waiting for another run to finish with ${1##*/}"
	flock "$fd"
}

# rig_cached NAME DESCRIPTION COMMAND...: print the path of entry NAME. If it
# is missing, COMMAND makes it at the path added as its last argument, where it
# may find what an interrupted attempt left. An empty DESCRIPTION is silent.
rig_cached()
{
	local entry=$RIG_CACHE/$1

	[[ -e $entry ]] || (rig_make_entry "$entry" "${@:2}") || exit
	echo "$entry"
}

rig_make_entry()
{
	local entry=$1 description=$2 start=$SECONDS

	rig_lock "$entry"
	[[ -e $entry ]] && return
	[[ -z $description ]] || rig_say "$description"
	if ! "${@:3}" "$entry.part" >"$entry.log" 2>&1 </dev/null; then
		tail -n 80 "$entry.log" >&2
		rig_die "could not make ${entry##*/}; the log is $entry.log"
	fi
	mv -T "$entry.part" "$entry" || exit "$RIG_EXIT_SETUP"
	[[ -z $description ]] ||
		rig_say "made ${entry##*/} in $((SECONDS - start)) s"
}
