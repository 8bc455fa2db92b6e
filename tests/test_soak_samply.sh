#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: With adopt=samples, samply comes through a stall whole
# runs: native
# only: soak
# timeout: 900
#
# samply counts samples and ignores their periods. Debian has no package of it,
# so this needs it on the PATH; conda-forge has a build.
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

# It samples once a millisecond, and the work takes three seconds.
SAMPLES=3000

# samples SETTING: how many the profile has of the workload.
samples() {
	in_root jq '.threads[] | select(.name == "spin") | .samples.length' "$1.json"
}

samply=$(type -P samply) || skip_all "needs samply"
use_kernel "$ZENPMU_KERNEL"
cp "$samply" "$TMP"
cd "$TMP" || exit

ktap_plan 3
check "a guest makes the profiles" "$CHECKOUT/scripts/run" \
	--kernel "$ZENPMU_KERNEL" "$CHECKOUT/tests/samply/guest.sh"
check_le "without adoption, half of the samples are lost" $((SAMPLES / 2)) \
	"$(samples none)"
check_within "with it, all are there" $SAMPLES "$(samples samples)" 3%
ktap_finish
