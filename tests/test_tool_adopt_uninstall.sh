#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: scripts/uninstall unloads a module that the watchdog holds
# runs: rig-only
# fresh: yes
# only: all

. "$(dirname "$0")/lib/driver.sh"
. "$(dirname "$0")/lib/tool.sh"

UNINSTALL=$(dirname "$0")/../scripts/uninstall
CONF=/etc/modprobe.d/zenpmu.conf

[[ -e $UNINSTALL ]] || skip_all "needs the source tree"
need_tool
plan 4
teach_modprobe
set_sysctl kernel.nmi_watchdog 1
tool adopt all
check_report "one command loads the module and moves the watchdog" 0 \
	'.in_force, .watchdog' "all zenpmu"

mkdir -p ${CONF%/*}
at_exit rm -f $CONF
put $CONF "options zenpmu adopt=all"
check_match "settings in modprobe.d are kept" "$CONF has settings" "$("$UNINSTALL")"
check "the module is unloaded" test ! -e "$PARAMETERS"
load_module
tool adopt
check_report "and the watchdog lives" 0 .watchdog cpu
unload_module
finish
