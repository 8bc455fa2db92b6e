#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: Adoption gets on with other modules' hooks, and the watchdog stays alive
# runs: native
# matrix: 6.1 latest
# only: all
# timeout: 600
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

use_kernel "$ZENPMU_KERNEL"
cp "$CHECKOUT"/tests/hooks/{Kbuild,*.c} "$CHECKOUT/tests/lockup/lockup.c" "$TMP"
echo 'obj-m += lockup.o' >>"$TMP/Kbuild"
in_root make -s -C "$HEADERS" M="$TMP" >&2 || bail "the modules do not compile"
cd "$TMP" || exit
"$CHECKOUT/scripts/run" --kernel "$ZENPMU_KERNEL" --no-module \
	"$CHECKOUT/tests/hooks/guest.sh"
