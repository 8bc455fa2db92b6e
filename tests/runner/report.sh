# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What scripts/test --host leaves for its user to attach to a bug. Only what is
# listed here goes in. The tests' logs do not: they can hold paths, and the
# names of other people's processes.

describe_host() {
	awk -F '\t*: ' '/^$/ { exit }
		$1 ~ /^(model name|cpu family|model|stepping|microcode)$/ {
			print $1 ": " $2
		}' /proc/cpuinfo
	echo "cpus: $(nproc --all)"
	echo "features: $(grep -m 1 ^flags /proc/cpuinfo |
		grep -Eow 'perfctr_core|perfmon_v2|ibs|amd_lbr_v2|x2apic' | xargs)"
	echo "hypervisor: $(LC_ALL=C lscpu | sed -n 's/^Hypervisor vendor: *//p' |
		grep . || echo none)"
	echo "kernel: $(uname -r)"
	sed -n 's/^PRETTY_NAME="\(.*\)"$/distribution: \1/p' /etc/os-release
	echo "perf: $(perf --version)"
	echo "zenpmu: $(modinfo -F version "$ZENPMU_KO")"
}

# The benchmark loads the module for itself, so this comes after the unload.
write_host_report() {
	local report=$ZENPMU_BUILD/host-report.txt

	{
		describe_host
		printf '\nTests:\n'
		cut -d ' ' -f 4- "$LOGS/results"
		printf '\nBenchmark:\n'
		scripts/bench --host --quick || echo "It did not run."
	} >"$report"
	echo "A report to attach to a bug is in ${report#"$PWD"/}."
}
