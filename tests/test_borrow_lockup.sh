#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The watchdog still fires on a locked-up CPU while zenpmu borrows
# runs: native
# matrix: 6.1 latest
# only: all
# timeout: 600
#
# Debian's kernels have no module that locks a CPU up, so this builds one.
. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"

use_kernel "$ZENPMU_KERNEL"
cp "$CHECKOUT"/tests/lockup/{Kbuild,lockup.c} "$TMP"
in_root make -s -C "$HEADERS" M="$TMP" >&2 || bail "lockup.c does not compile"
cd "$TMP" || exit
"$CHECKOUT/scripts/run" --kernel "$ZENPMU_KERNEL" --no-module \
	"$CHECKOUT/tests/lockup/guest.sh"
