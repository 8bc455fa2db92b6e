#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With adopt=all, events that name cpu count as on cpu, or are told why not
# runs: rig-only
# also: 6.1 latest zen2
. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/adopt.sh"

plan 18
modprobe kvm_amd || bail "cannot load kvm_amd"
at_exit modprobe -r kvm_amd
set_sysctl kernel.nmi_watchdog 0
at_exit end_adoption
run_checks adopt_all
finish
