# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The emulated processor: the profiles of --cpu, and the keys of --model.

declare -A RIG_PROFILES=(
	[legacy]="family=0x17 model=0x01 pmu=legacy apic=xapic"
	[zen2]="family=0x17 model=0x31 pmu=core"
	[zen4]="family=0x19 model=0x11 pmu=v2"
	[zen5]="family=0x1a model=0x02 pmu=v2"
	[hygon]="family=0x18 model=0x00 pmu=core apic=xapic vendor=HygonGenuine"
	[none]="family=0x19 model=0x11 pmu=none"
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
			"use legacy, zen2, zen4, zen5, hygon or none"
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
	printf '%s\n' -cpu "$cpu,model-id=Emulated $1" -device "$pmu"
}
