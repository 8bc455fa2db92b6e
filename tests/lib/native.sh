# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Working natively in the Debian root of one of the rig's kernels: for lint,
# and for tests marked "runs: native". Source it after ktap.sh and cleanup.sh.

CHECKOUT=$(realpath "${BASH_SOURCE[0]%/*}/../..")
[[ -e $CHECKOUT/Kbuild ]] || skip_all "needs the source tree"
. "$CHECKOUT/tests/rig/lib/rig.sh"

# One list for every use, since each list costs a copy of the root.
# shellcheck disable=SC2034 # for the caller
DEVELOPER_PACKAGES=cmake,rsync,sparse

# use_kernel KERNEL [PACKAGE,...]: set ROOT, RELEASE, and HEADERS in ROOT.
use_kernel() {
	ROOT=$(rig_root "$@") || exit
	RELEASE=$(rig_release "$ROOT")
	# shellcheck disable=SC2034 # for the caller
	HEADERS=/lib/modules/$RELEASE/build
	root_access=ro
}

# use_scratch_root: go on in a copy of the root, which may be changed.
use_scratch_root() {
	local copy

	copy=$(mktemp -d "$RIG_CACHE/scratch.XXXXXX") || exit
	at_exit rig_remove "$copy"
	rig_copy_root "$ROOT" "$copy" || bail "cannot copy $ROOT"
	ROOT=$copy root_access=rw
}

# in_root COMMAND...: $TMP is there too, and is the working directory.
in_root() {
	(cd "$TMP" && rig_native "$root_access" "$ROOT" "$@")
}

# checkout_files: what a clone would hold if everything were committed.
checkout_files() {
	local file

	git -C "$CHECKOUT" ls-files --cached --others --exclude-standard |
		while IFS= read -r file; do
			[[ ! -f $CHECKOUT/$file ]] || echo "$file"
		done
}

# fresh_clone DIRECTORY
fresh_clone() {
	if ! mkdir "$1" ||
		! checkout_files | tar -c -C "$CHECKOUT" -T - | tar -x -C "$1"; then
		bail "cannot copy the checkout"
	fi
}

# source_version DIRECTORY
source_version() {
	sed -n 's/^PACKAGE_VERSION="\(.*\)"$/\1/p' "$1/dkms.conf"
}

# module_identity ARGUMENT...: "VERSION RELEASE" of the module that modinfo
# finds by these arguments.
module_identity() {
	in_root modinfo "$@" | awk '
		$1 == "version:" { version = $2 }
		$1 == "vermagic:" { release = $2 }
		END { print version, release }'
}
