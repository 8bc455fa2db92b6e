#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Makes the recordings here, and the copy of the ledger that goes with them:
#
#   cd tests/data/recordings && ../../../scripts/run ./record.sh
set -eu

# From a neutral place, since a recording holds the paths of its programs.
cp "$(type -P spin)" /tmp/spin

record() {
	perf record -q --no-buildid --no-bpf-event --synth=no \
		-e zenpmu/instructions/u -c 1000000 -P "$@" /tmp/spin 20M
}

rm -rf plain zstd pipe threads
record -o plain
record -o zstd -z
record -o - >pipe
record -o threads --threads
cat /sys/kernel/debug/zenpmu/events >events
chmod -R a+rX .
