#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: A KVM guest's samples wait as the guest's, and hold up no replay
# runs: rig-only
# also: 6.1 latest
# variants: borrow
. "$(dirname "$0")/lib/driver.sh"

plan 4
modprobe kvm_amd || bail "no kvm_amd"
at_exit modprobe -r kvm_amd
run_checks stall_guest
finish
