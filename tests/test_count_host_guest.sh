#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: :H and :G split a count between host and guest, with or without KVM
# runs: rig-only
# also: 6.1 latest zen2
#
# While SVM is off, the host-only and the guest-only bit each stop a counter
# altogether, so the same modifier needs different control values.
. "$(dirname "$0")/lib/driver.sh"

with_kvm() {
	modprobe kvm_amd || bail "cannot load kvm_amd"
	at_exit modprobe -r kvm_amd
	run_checks count_modes host_alone with_guest
}

plan 16
diag "without kvm_amd"
run_checks count_modes host_alone
diag "with kvm_amd"
scoped with_kvm
diag "after kvm_amd has gone"
run_checks count_modes host_alone
finish
