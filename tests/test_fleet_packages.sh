#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The rpms install, and a signed module loads where signatures are enforced
# runs: native
# only: soak
# timeout: 1200
#
# The rig has no UEFI through which to enrol a key. So the fleet's certificate
# takes the place of the built-in one in a copy of the kernel, which is then given to
# the rig as an image, as a fleet would give its own.

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/installed.sh"

package=$TMP/clone/scripts/package

test_rpms() {
	local rpms

	check "one command builds the rpms" in_root "$package" --rpm rpms
	rpms=("$TMP"/rpms/zenpmu-{dkms,tools}-*.rpm)
	check "rpmlint has no error and no warning" in_root rpmlint --strict \
		-c clone/packaging/rpm/rpmlint.toml "$TMP"/rpms/*.rpm
	check_empty "the command needs no library of Debian's" \
		"$(in_root rpm -qp --requires "${rpms[1]}" 2>&1 | grep -F .so)"
	check "rpm installs them" in_root rpm -i --nodeps "${rpms[@]}"
	check_eq "DKMS has built the module, and the command runs" \
		"$version $RELEASE, zenpmu $version" \
		"$(module_identity -k "$RELEASE" zenpmu), $(in_root zenpmu --version)"
	check "rpm removes them" \
		in_root rpm -e --nodeps zenpmu-dkms zenpmu-tools
	check_empty "nothing is left" "$(leftovers)"
}

# signed_package DIRECTORY KEY CERTIFICATE [OPTION]...
signed_package() {
	in_root "$package" --kernel "$RELEASE" --key "$2.key" --cert "$3.der" \
		"${@:4}" "$1"
}

test_module_packages() {
	check_fails "a kernel with no headers is named" "6.99.0 has no headers" \
		in_root "$package" --kernel 6.99.0
	check_fails "a key with another's certificate is refused" "cannot sign" \
		signed_package never fleet stranger
	check "one command builds a signed deb" signed_package ours fleet fleet
	check "or an rpm" signed_package theirs stranger stranger --rpm
	in_root sh -c 'rpm2cpio theirs/*.rpm | cpio -i --quiet --to-stdout' \
		>"$TMP/stranger.ko"
	cp "$TMP"/ours/*.deb "$TMP/module.deb"
	check_eq "which keeps its signature" stranger \
		"$(in_root modinfo -F signer ./stranger.ko)"
}

test_enforcement() {
	local image=$TMP/installed/boot/vmlinuz-$RELEASE

	mkdir -p "${image%/*}" && ln -s "$ROOT/usr" "$TMP/installed" &&
		cp "$ROOT/boot/vmlinuz-$RELEASE" "$image"
	in_root "$CHECKOUT/tests/lib/trust_key.py" "$image" fleet.der ||
		bail "cannot put the certificate into the kernel"
	check_match "the fleet's module loads and counts, and a stranger's does not" \
		"Key was rejected.*counts" "$(
		cd "$TMP" && "$CHECKOUT/scripts/run" --no-module --kernel "$image" sh -c '
			echo 1 >/sys/module/module/parameters/sig_enforce
			insmod stranger.ko
			dpkg -i module.deb && modprobe zenpmu &&
				try_event zenpmu cpu' 2>&1)"
}

use_kernel 6.12 cmake,openssl,rpm,rpmlint
use_scratch_root
fresh_clone "$TMP/clone"
version=$(source_version "$TMP/clone")
for name in fleet stranger; do
	# As small as can be: it has to fit into the place of Debian's.
	in_root openssl req -x509 -newkey ec -pkeyopt group:P-384 -nodes -quiet \
		-subj "/CN=$name" -config /dev/null -addext subjectKeyIdentifier=hash \
		-keyout $name.key -outform DER -out $name.der || bail "cannot make a key"
done

ktap_plan 13
test_rpms
test_module_packages
test_enforcement
ktap_finish
