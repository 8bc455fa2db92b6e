#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: zenpmu leaves the registers to cpu while KVM may give them to guests
# runs: rig-only
# boot: --kernel latest
# fresh: yes
# only: all
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/owner.sh"

plan 5
load_module
modprobe kvm_amd enable_mediated_pmu=1 || bail "cannot load kvm_amd"
[[ $(</sys/module/kvm_amd/parameters/enable_mediated_pmu) == Y ]] ||
	bail "KVM does not mediate the PMU"
dmesg_mark
check_eq "an event counts" counts "$(try_event zenpmu host)"
check_one_line "on a borrowed counter, and dmesg says why" \
	"borrowing.*enable_mediated_pmu"
set_param counters own
dmesg_mark
wait_until 70 open_is_logged
check_eq "counters=own is refused" EBUSY "$(try_event zenpmu host)"
check_one_line "for the same reason" enable_mediated_pmu

modprobe -r kvm_amd && modprobe kvm_amd
check_eq "KVM's usual PMU is no obstacle" counts "$(try_event zenpmu host)"
finish
