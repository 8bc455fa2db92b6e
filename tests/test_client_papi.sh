#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: PAPI counts its preset events on primary mode
# runs: rig-only
# boot: --append initcall_blacklist=init_hw_perf_events --with binutils,bpftrace,papi-tools,prometheus-node-exporter
# module: primary=1
# only: all
. "$(dirname "$0")/lib/driver.sh"

# per_thousand PRESET: its count for each thousand instructions.
per_thousand() {
	awk -v name="$1" '$2 == ":" { count[$1] = $3 }
		END { print 1000 * count[name] / count["PAPI_TOT_INS"] }' \
		"$TMP/papi"
}

plan 4
# PAPI refuses to start at Debian's default of 3, even for root.
set_sysctl kernel.perf_event_paranoid 2
papi_command_line PAPI_TOT_INS PAPI_TOT_CYC PAPI_BR_INS PAPI_BR_MSP >"$TMP/papi"
diag "$(grep PAPI_ "$TMP/papi")"
check_within "cycles have the model's rate" 800 \
	"$(per_thousand PAPI_TOT_CYC)" 1%
check_within "so do branches" 200 "$(per_thousand PAPI_BR_INS)" 1%
check_within "and mispredictions" 4 "$(per_thousand PAPI_BR_MSP)" 1%
check_ge "they are zenpmu's events" 4 "$(event_ids mode=own | wc -l)"
finish
