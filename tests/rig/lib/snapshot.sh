# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Each machine boots once, as far as guest/init's pause. Runs map its memory
# privately and go on from there, which takes a fraction of the time.

RIG_BOOT_SECONDS=600
# What both ends tell QEMU's monitor first. The memory stays in its own file.
RIG_MONITOR_PREFACE='{"execute": "qmp_capabilities"}
	{"execute": "migrate-set-capabilities", "arguments": {"capabilities":
		[{"capability": "x-ignore-shared", "state": true}]}}'

# rig_await PATTERN: read QEMU's monitor until a line matches.
rig_await()
{
	local line

	while read -r line; do
		[[ $line =~ $1 ]] && return
	done
	return 1
}

# rig_save STATE: talks to QEMU's monitor on standard input and output.
rig_save()
{
	local migrate='{"execute": "migrate", "arguments": {"uri": "file:%s"}}'

	echo "$RIG_MONITOR_PREFACE" '{"execute": "cont"}'
	rig_await GUEST_PANICKED || return
	echo "${migrate/\%s/"$1"}"
	rig_await '"status": "(completed|failed)"' || return
	echo '{"execute": "quit"}'
	[[ ${BASH_REMATCH[1]} == completed ]] && rig_await SHUTDOWN
}

# rig_make_snapshot QEMU_OPTION... DIRECTORY
rig_make_snapshot()
{
	local dir=${*: -1}

	rm -rf "$dir" && mkdir "$dir" && mkfifo "$dir/replies" &&
		truncate -s "$RIG_RAM_SIZE" "$dir/ram" &&
		truncate -s "$RIG_IMAGE_SIZE" "$dir/image" &&
		truncate -s "${RIG_EXCHANGE_MIB}M" "$dir/exchange" || return

	# shellcheck disable=SC2094 # the FIFO closes the loop
	rig_save "$dir/state" <"$dir/replies" |
		rig_launch "$dir" "$RIG_BOOT_SECONDS" "$dir/ram" "$dir/image" \
			share=on "${@:1:$#-1}" -chardev null,id=shell -S \
			-global migration.x-events=on -qmp stdio >"$dir/replies"
	[[ ${PIPESTATUS[*]} == "0 0" ]] && rm "$dir"/{replies,image,exchange} &&
		return
	cat "$dir/console" "$dir/errors"
	return 1
}

# rig_snapshot QEMU_OPTION...: print the directory of that machine's snapshot.
rig_snapshot()
{
	local base qemu key

	base=$(rig_emulator_root) && qemu=$(rig_emulator "$base") || exit
	key=$(rig_key "$qemu" "$(rig_sum "$RIG_DIR/lib/machine.sh")" "$@")
	rig_cached "snapshot-$key" \
		"booting this machine for the first time (ten seconds)" \
		rig_make_snapshot "$@"
}
