# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One run of a guest, in a scratch directory. guest/session is the other end.

RIG_EXCHANGE_MIB=1024

# rig_pack SCRATCH PATH...: fill the exchange disk with SCRATCH/rig, as
# /run/rig, and with the checkout, the working directory's own files and each
# PATH, all in the places that they have on the host.
rig_pack()
{
	local scratch=$1 limit=$((RIG_EXCHANGE_MIB << 20))

	cp "$RIG_DIR/guest/session" "$scratch/rig" &&
		tar -cf "$scratch/exchange" -C "$scratch" \
			--transform 's,^,run/,' rig || return
	{
		printf '%s\0' "$RIG_CHECKOUT" "${@:2}"
		[[ $PWD == "$RIG_CHECKOUT" ]] ||
			find "$PWD" -maxdepth 1 -type f -readable -print0
	} | sed -z 's,^/,,' | tar -rf "$scratch/exchange" -C / \
		--exclude=.git --exclude='*.o' --exclude='*.gc[dn][ao]' \
		--exclude=.ccache --exclude-tag-all=CMakeCache.txt --hard-dereference \
		--warning=no-cachedir --warning=no-file-changed --null -T -
	# Status 1 means only that a file, such as a log, grew meanwhile.
	(($? <= 1)) || return
	(($(stat -c %s "$scratch/exchange") <= limit)) ||
		rig_die "the guest cannot take over $RIG_EXCHANGE_MIB MiB of files"
	truncate -s "$limit" "$scratch/exchange"
}

# rig_resume SCRATCH SECONDS IMAGE SNAPSHOT QEMU_OPTION...
rig_resume()
{
	local scratch=$1 private=share=off,readonly=on,rom=off

	cp "$4/console" "$scratch" || exit "$RIG_EXIT_SETUP"
	printf '%s {"execute": "migrate-incoming", "arguments": {"uri": "file:%s"}}\n' \
		"$RIG_MONITOR_PREFACE" "$4/state" >"$scratch/monitor"
	rig_launch "$scratch" "$2" "$4/ram" "$3" "$private" "${@:5}" \
		-incoming defer -mon chardev=monitor,mode=control \
		-chardev "file,id=monitor,path=/dev/null,input-path=$scratch/monitor"
}

# rig_fail SCRATCH STATUS REASON
rig_fail()
{
	rig_say "the guest's console:"
	tr -d '\r' <"$1/console" | tail -n 200 >&2
	rig_say "FAILED: $3"
	exit "$2"
}

# rig_judge SCRATCH QEMU_STATUS: return the command's status, if the guest has
# proved that all is well.
rig_judge()
{
	local scratch=$1 verdict unknown foreign

	if (($2 == 124 || $2 == 137)); then
		rig_fail "$scratch" "$RIG_EXIT_TIMEOUT" "the guest timed out"
	elif [[ ! -s $scratch/verdict ]]; then
		cat "$scratch/errors" >&2
		rig_fail "$scratch" "$RIG_EXIT_CRASH" "the guest crashed"
	fi
	grep -Eq '\] (BUG|WARNING): |rcu: INFO: |unchecked MSR access' \
		"$scratch/console" &&
		rig_fail "$scratch" "$RIG_EXIT_CRASH" "the guest's kernel warned"

	unknown=$(grep -c 'NMI received for unknown reason' "$scratch/console")
	foreign=$(grep -c '^amd-pmu: foreign NMI' "$scratch/log")
	((unknown <= foreign)) ||
		rig_fail "$scratch" "$RIG_EXIT_CRASH" "nobody claimed an NMI"

	verdict=$(<"$scratch/verdict")
	[[ $verdict =~ ^[0-9]+$ ]] ||
		rig_fail "$scratch" "$RIG_EXIT_SETUP" "$verdict"
	tar -xmf "$scratch/exchange" --no-same-owner ||
		rig_die "could not bring back the guest's files"
	return "$verdict"
}
