# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The rig's library; docs/rig.md describes the rig. A function that prints a
# path makes what is missing, and exits, with a message, if it cannot.

RIG_DIR=$(realpath "${BASH_SOURCE[0]%/*}/..")
RIG_CHECKOUT=${RIG_DIR%/tests/rig}

RIG_EXIT_CRASH=123
RIG_EXIT_TIMEOUT=124
RIG_EXIT_SETUP=125

# shellcheck source=tests/rig/lib/cache.sh
. "$RIG_DIR/lib/cache.sh"
# shellcheck source=tests/rig/lib/root.sh
. "$RIG_DIR/lib/root.sh"
# shellcheck source=tests/rig/lib/source.sh
. "$RIG_DIR/lib/source.sh"
# shellcheck source=tests/rig/lib/vendor.sh
. "$RIG_DIR/lib/vendor.sh"
# shellcheck source=tests/rig/lib/kernel.sh
. "$RIG_DIR/lib/kernel.sh"
# shellcheck source=tests/rig/lib/qemu.sh
. "$RIG_DIR/lib/qemu.sh"
# shellcheck source=tests/rig/lib/image.sh
. "$RIG_DIR/lib/image.sh"
# shellcheck source=tests/rig/lib/build.sh
. "$RIG_DIR/lib/build.sh"
# shellcheck source=tests/rig/lib/machine.sh
. "$RIG_DIR/lib/machine.sh"
# shellcheck source=tests/rig/lib/snapshot.sh
. "$RIG_DIR/lib/snapshot.sh"
# shellcheck source=tests/rig/lib/guest.sh
. "$RIG_DIR/lib/guest.sh"
