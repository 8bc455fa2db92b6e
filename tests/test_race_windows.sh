#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Hotplug, a close, a switch and a busy mm do no harm at the worst moment
# runs: native
# matrix: 6.1 latest
# only: all
# timeout: 600
#
# It builds a module that holds the kernel still inside each race's window.
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

use_kernel "$ZENPMU_KERNEL"
cp "$CHECKOUT"/tests/races/{Kbuild,hold.c,hold.h} "$TMP"
in_root make -s -C "$HEADERS" M="$TMP" >&2 || bail "hold.c does not compile"
cd "$TMP" || exit
"$CHECKOUT/scripts/run" --kernel "$ZENPMU_KERNEL" --no-module --timeout 300 \
	"$CHECKOUT/tests/races/guest.sh"
