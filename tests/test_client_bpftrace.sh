#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: bpftrace's hardware probes fire on primary mode
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events --with binutils,bpftrace,papi-tools,prometheus-node-exporter
# module: primary=1
# only: all
# timeout: 400
. "$(dirname "$0")/lib/driver.sh"

PROGRAM='hardware:instructions:1000000 /comm == "spin"/ { @hits = count(); }'
MILLIONS=$((200 * KERNEL_COST))

plan 2
hits=$(bpftrace -e "$PROGRAM" -c "$(type -P spin) -c 0 ${MILLIONS}M" |
	sed -n 's/^@hits: //p')
check_within "the probe fires once a period" $MILLIONS "$hits" \
	$((2 + KERNEL_PERCENT))%
check_ge "on zenpmu's overflows" "$hits" "$(ledger_delta filtered)"
finish
