# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# One run of a guest, in a scratch directory. guest/session is the other end.
#
# The guest has no device that works in the background, for guest time would
# leap ahead while it waited. Its disks are memory: the root image, mapped
# privately, and an exchange disk that carries one tar archive in and one out.

RIG_KERNEL_ARGS=(
	console=ttyS0 loglevel=5 printk.devkmsg=on
	panic=-1 oops=panic panic_on_warn=1 softlockup_panic=1 nmi_watchdog=0
	mitigations=off tsc=reliable no_timer_check mem_sleep_default=deep
	audit=0 cryptomgr.notests init_on_alloc=0
)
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
		--exclude=.git --exclude='*.o' --exclude=.ccache \
		--exclude-tag-all=CMakeCache.txt --hard-dereference \
		--warning=no-cachedir --warning=no-file-changed --null -T -
	# Status 1 means only that a file, such as a log, grew meanwhile.
	(($? <= 1)) || return
	(($(stat -c %s "$scratch/exchange") <= limit)) ||
		rig_die "the guest cannot take over $RIG_EXCHANGE_MIB MiB of files"
	mkdir "$scratch/empty" &&
		tar -rf "$scratch/exchange" -C "$scratch" \
			--transform "s,.*,.${PWD//[,&\\]/\\&}," empty &&
		truncate -s "$limit" "$scratch/exchange"
}

# rig_disk NUMBER FILE OPTIONS: print QEMU's options, one a line.
rig_disk()
{
	local backend=memory-backend-file,id=disk$1,mem-path=${2//,/,,}

	printf '%s\n' -object "$backend,size=$(stat -c %s "$2"),$3" \
		-device "nvdimm,memdev=disk$1"
}

# rig_port ADDRESS FILE: print QEMU's options, one a line.
rig_port()
{
	printf '%s\n' -chardev "file,id=port$1,append=on,path=$2" \
		-device "isa-debugcon,iobase=$1,chardev=port$1"
}

# rig_supervise SECONDS COMMAND...: the command's descriptors 3 and 4 are pipes,
# which it can open by name, to our output and errors; its own errors go to 5.
# It does not outlive this shell.
rig_supervise()
{
	local out err relays status

	exec {out}> >(cat)
	relays=($!)
	exec {err}> >(cat >&2)
	relays+=($!)
	setpriv --pdeathsig TERM timeout --foreground -k 5 "$@" \
		3>&"$out" 4>&"$err" 2>&5
	status=$?
	exec {out}>&- {err}>&-
	wait "${relays[@]}"
	return $status
}

# rig_launch SCRATCH SECONDS IMAGE BOOT_FILES KERNEL_ARGS QEMU_OPTION...
rig_launch()
{
	local scratch=$1 seconds=$2 image=$3 boot=$4 base qemu devices

	base=$(rig_base_root trixie) && qemu=$(rig_qemu "$base") || exit
	mapfile -t devices < <(
		rig_disk 0 "$image" share=off,readonly=on,rom=off
		rig_disk 1 "$scratch/exchange" share=on
		rig_port 0x500 /dev/fd/3
		rig_port 0x501 /dev/fd/4
		rig_port 0x502 "$scratch/verdict"
	)
	rig_supervise "$seconds" \
		"$base/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" \
		--library-path "$base/usr/lib/x86_64-linux-gnu" "$qemu" \
		-L "$base/usr/share/qemu" -L "$base/usr/share/seabios" \
		-nodefaults -no-user-config -display none -no-reboot \
		-machine pc,nvdimm=on,smm=off,graphics=off \
		-m 2G,slots=2,maxmem=16G -rtc clock=vm -seed 1 \
		-kernel "$boot/vmlinux" -initrd "$boot/initramfs" \
		-append "${RIG_KERNEL_ARGS[*]} $5" \
		-serial "file:$scratch/console" \
		-d guest_errors -D "$scratch/log" \
		-device isa-debug-exit,iobase=0x503,iosize=1 \
		"${devices[@]}" "${@:6}" 5>"$scratch/errors"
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
		[[ -s $scratch/console ]] || rig_die "the guest did not start"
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
