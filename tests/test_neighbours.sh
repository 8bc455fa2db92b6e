#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Slow NMIs, a handler that panics, IBS and the next kernel do no harm
# runs: native
# matrix: latest
# only: all
# timeout: 300
#
# It builds a module that plays those others.
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

use_kernel "$ZENPMU_KERNEL"
cp "$CHECKOUT"/tests/neighbour/{Kbuild,neighbour.c} "$TMP"
in_root make -s -C "$HEADERS" M="$TMP" >&2 || bail "neighbour.c does not compile"
cd "$TMP" || exit
"$CHECKOUT/scripts/run" --kernel "$ZENPMU_KERNEL" --no-module --smp 1 \
	--timeout 120 "$CHECKOUT/tests/neighbour/guest.sh"
