#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The module unloads while a CPU that had samples queued is offline
# runs: rig-only
# variants: borrow
# also: 6.1 latest
# fresh: yes
. "$(dirname "$0")/lib/driver.sh"

ONLINE=/sys/devices/system/cpu/cpu1/online

plan 5
load_module || bail "cannot load zenpmu"
at_exit put_back $ONLINE 1
run_checks stall_power close_while_offline
check "the ledger balances with the CPU offline" books_balance
check "the module unloads" unload_module
put $ONLINE 1
load_module || bail "cannot load zenpmu again"
run_checks stall_power new_event
finish
