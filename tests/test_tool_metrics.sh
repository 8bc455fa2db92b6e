#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Prometheus accepts zenpmu's metrics and alert rules, and systemd its timer
# runs: native
# only: all
# timeout: 600
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/manual.sh"

METRICS=$CHECKOUT/tools/zenpmu/metrics

# shellcheck disable=SC2317 # in_guest calls it
make_metrics() {
	sysctl -q kernel.kptr_restrict=2
	step idle zenpmu metrics
	# A watchdog that is switched on while zenpmu has the counters stays dead.
	# shellcheck disable=SC2016 # for that shell
	perf record -q -m 1 --no-bpf-event -e zenpmu/cycles,steady/ -c 100000 -- sh -c '
		echo 0 >/sys/module/zenpmu/parameters/backlog_kb
		kill -STOP $PPID; spin 100M; kill -CONT $PPID
		sysctl -q kernel.nmi_watchdog=1; zenpmu metrics -o busy.prom'
	rm perf.data
	step later zenpmu metrics
	cp /sys/kernel/debug/zenpmu/ledger .
	step denied setpriv --reuid 65534 zenpmu metrics
	rmmod zenpmu
	step absent zenpmu metrics
}

# value FILE SAMPLE...
value() {
	local sample

	for sample in "${@:2}"; do
		awk -v name="zenpmu_$sample" '$1 == name { print $2 }' "$TMP/$1"
	done | xargs
}

# The names in the rules that the tool does not print.
unknown_names() {
	grep -Eo 'zenpmu_[a-z_]+' "$METRICS/alerts.yml" | sort -u |
		grep -vxFf <(awk '$2 == "TYPE" { print $3 }' "$TMP/busy.prom")
}

use_kernel 6.12 promtool,systemd

ktap_plan 11
check "a guest writes the metrics" in_guest make_metrics
check "promtool accepts them" in_root sh -c 'promtool check metrics <busy.prom'
check_eq "they show the mode, and a watchdog that is dead" "1 0 1 0" \
	"$(value busy.prom 'mode{mode="own"}' 'mode{mode="idle"}' watchdog_{enabled,alive})"
check_eq "and the ledger" \
	"$(awk '$1 ~ /^(emitted|dropped_ring_full)$/ { print $2 ? $2 : "none" }' \
		"$TMP/ledger" | xargs)" \
	"$(value later.out emitted_total 'dropped_total{reason="ring_full"}')"
check_eq "node_exporter can read the file, and finds no other" "644 $TMP/busy.prom" \
	"$(stat -c '%a %n' "$TMP"/busy.prom*)"
check_step "without root, it says so" denied "only root" 3
check_step "a host without the module is no error" absent "zenpmu_loaded 0\$"
check "the rules are sound" in_root promtool check rules "$METRICS/alerts.yml"
check "each fires when it should, and only then" \
	in_root promtool test rules "$CHECKOUT/tests/data/alerts.yml"
check_empty "they use only metrics that exist" "$(unknown_names)"
install -D /bin/true "$TMP/bin/zenpmu"
check_empty "systemd has no complaint" "$(in_root --ro-bind "$TMP/bin" /usr/local/bin \
	systemd-analyze verify --man=no "$METRICS"/zenpmu-metrics.* 2>&1 || echo failed)"
ktap_finish
