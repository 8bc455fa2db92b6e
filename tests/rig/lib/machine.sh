# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The emulated machine, and QEMU's command line for it.
#
# It has no device that works in the background, for guest time would leap
# ahead while it waited. Its disks are memory: the root image, and an exchange
# disk that carries one tar archive in and one out.

RIG_RAM_SIZE=2G

declare -A RIG_PROFILES=(
	[legacy]="family=0x17 model=0x01 pmu=legacy apic=xapic"
	[zen2]="family=0x17 model=0x31 pmu=core"
	[zen4]="family=0x19 model=0x11 pmu=v2"
	[zen5]="family=0x1a model=0x02 pmu=v2"
	[hygon]="family=0x18 model=0x00 pmu=core apic=xapic vendor=HygonGenuine"
	[none]="family=0x19 model=0x11 pmu=none"
	[stock]="family=0x19 model=0x11"
)

# Five-level paging slows every TLB fill, and "fast" string instructions make
# the guest copy byte by byte.
RIG_CPU=max,vendor=AuthenticAMD,stepping=1,xlevel=0x80000022
RIG_CPU+=,la57=off,erms=off,fsrm=off,fsrs=off,fzrm=off,fsrc=off,mpx=off

# rig_processor PROFILE KEY=VALUE...: print QEMU's options, one a line. A later
# value of a key wins. QEMU rejects unknown keys and impossible values.
rig_processor()
{
	local cpu=$RIG_CPU pmu=amd-pmu setting

	[[ -v RIG_PROFILES[$1] ]] ||
		rig_die "unknown CPU '$1':" \
			"use legacy, zen2, zen4, zen5, hygon, none or stock"
	for setting in ${RIG_PROFILES[$1]} "${@:2}"; do
		case $setting in
		vendor=* | family=* | model=* | stepping=*) cpu+=,$setting ;;
		hypervisor=1) cpu+=,hypervisor=on ;;
		hypervisor=0) cpu+=,hypervisor=off,x2apic=off ;;
		apic=x2apic) cpu+=,x2apic=on ;;
		apic=xapic) cpu+=,x2apic=off ;;
		?*=?*) pmu+=,$setting ;;
		*) rig_die "--model needs KEY=VALUE, not '$setting'" ;;
		esac
	done
	printf '%s\n' -cpu "$cpu,model-id=Emulated $1"
	if [[ $1 != stock ]]; then
		printf '%s\n' -device "$pmu"
	elif [[ $pmu != amd-pmu ]]; then
		rig_die "--cpu stock has no PMU model to change"
	fi
}

# These two print QEMU's options, one a line.

# rig_memory ID FILE SHARING
rig_memory()
{
	local backend=memory-backend-file,id=$1,mem-path=${2//,/,,}

	printf '%s\n' -object "$backend,size=$(stat -c %s "$2"),$3"
}

# rig_port ADDRESS FILE
rig_port()
{
	printf '%s\n' -chardev "file,id=port$1,append=on,path=${2//,/,,}" \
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

# rig_launch SCRATCH SECONDS RAM IMAGE SHARING QEMU_OPTION...
rig_launch()
{
	local scratch=$1 base libraries qemu devices

	base=$(rig_emulator_root) && qemu=$(rig_emulator "$base") || exit
	libraries=$base/usr/lib/x86_64-linux-gnu
	mapfile -t devices < <(
		rig_memory ram "$3" "$5"
		rig_memory root "$4" "$5"
		rig_memory exchange "$scratch/exchange" share=on
		rig_port 0x500 /dev/fd/3
		rig_port 0x501 /dev/fd/4
		rig_port 0x502 "$scratch/verdict"
	)
	rig_supervise "$2" "$libraries/ld-linux-x86-64.so.2" \
		--library-path "$libraries" "$qemu" \
		-L "$base/usr/share/qemu" -L "$base/usr/share/seabios" \
		-nodefaults -no-user-config -display none -no-reboot -seed 1 \
		-machine pc,memory-backend=ram,nvdimm=on,smm=off \
		-m "$RIG_RAM_SIZE,slots=2,maxmem=16G" -rtc clock=vm \
		-global migration.store-global-state=off \
		-chardev "file,id=console,append=on,path=$scratch/console" \
		-serial chardev:console -d guest_errors -D "$scratch/log" \
		-device nvdimm,memdev=root -device nvdimm,memdev=exchange \
		-device isa-debug-exit,iobase=0x503,iosize=1 \
		-device pvpanic,ioport=0x505 -action panic=pause \
		"${devices[@]}" "${@:6}" 5>"$scratch/errors"
}
