# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The module, its parameters and the kernel's log. Loading and unloading are
# for tests marked "fresh: yes": Linux 6.1 pins the module at the first
# per-task event, so in a shared boot it may be there for good.

PARAMETERS=/sys/module/zenpmu/parameters
# shellcheck disable=SC2034 # for the tests
PMU=/sys/bus/event_source/devices/zenpmu
# shellcheck disable=SC2034 # for the tests
RDPMC_SETTING=/sys/bus/event_source/devices/cpu/rdpmc

module_loaded() {
	[[ -d $PARAMETERS ]]
}

# load_module [PARAMETER=VALUE]...
load_module() {
	insmod "${ZENPMU_KO:?must name the module file}" "$@"
}

# A worker may drop the last event's reference a little after the close.
module_unused() {
	[[ $(</sys/module/zenpmu/refcnt) == 0 ]]
}

unload_module() {
	wait_until 2 module_unused
	rmmod zenpmu
}

# reload_module [PARAMETER=VALUE]...
reload_module() {
	if module_loaded; then
		unload_module || return
	fi
	load_module "$@"
}

# param NAME
param() {
	echo "$(<"$PARAMETERS/$1")"
}

# set_param NAME VALUE: put back at the end.
set_param() {
	set_file "$PARAMETERS/$1" "$2"
}

# perf_at_least MAJOR.MINOR: it need not be the kernel's version.
perf_at_least() {
	local major minor

	IFS=' .-' read -r _ _ major minor _ <<<"$(perf --version)"
	((major * 1000 + minor >= ${1%.*} * 1000 + ${1#*.}))
}

# Linux 6.1 has one context for all hardware PMUs. Enterprise Linux 9 is older
# by its number and has one for each, so this looks for the code.
has_shared_context() {
	! grep -qw free_epc_rcu /proc/kallsyms
}

has_perfmon_v2() {
	[[ $(</proc/cpuinfo) == *" perfmon_v2 "* ]]
}

# dmesg_mark: dmesg_new starts here. The log itself is never cleared.
dmesg_mark() {
	dmesg_marker="selftest ${0##*/} at $EPOCHREALTIME"
	put /dev/kmsg "<6>$dmesg_marker"
}

# dmesg_since MARKER: what follows it, or everything if it has scrolled away.
dmesg_since() {
	dmesg --notime | awk -v marker="$1" '
		$0 == marker { n = 0; next }
		{ line[n++] = $0 }
		END { for (i = 0; i < n; i++) print line[i] }'
}

# dmesg_new: the lines since the last dmesg_mark, or since the plan.
dmesg_new() {
	dmesg_since "$dmesg_marker"
}

# dmesg_has REGEX
dmesg_has() {
	[[ $(dmesg_new) =~ $1 ]]
}
