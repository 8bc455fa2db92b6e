# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The campaign of tests/progs/hostile.c. It leaves the model's faults set, and
# so needs a boot of its own.

# hostile_campaign ROUNDS: the whole test.
hostile_campaign() {
	plan 6
	# The program counts these lines itself.
	allow_dmesg 'NMI received for unknown reason'
	model dirty
	load_module counters=own || bail "cannot load zenpmu"
	run_checks hostile "$1"
	finish
}
