#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The kernel's selftests of sigtrap pass on zenpmu's counters
# runs: native
# only: all
# matrix: 6.1 latest
# timeout: 600
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/runner/linux_tools.sh"

use_kernel "${ZENPMU_KERNEL:=6.12}"
sources=$(linux_tools)/tools/testing/selftests/perf_events || exit
# Not optimised, as in the kernel: they share plain variables with their handlers.
for name in remove_on_exec sigtrap_threads; do
	in_root gcc -w -pthread -o $name "$sources/$name.c" ||
		bail "cannot compile $name"
done
cd "$TMP" || exit

ktap_plan 1
check "a guest runs them" "$CHECKOUT/scripts/run" --kernel "$ZENPMU_KERNEL" \
	"$CHECKOUT/tests/selftests/guest.sh"
ktap_finish
