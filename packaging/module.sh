# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # shares scripts/package's variables
#
# zenpmu-modules-RELEASE: the module alone, built and signed for one kernel.

# sign_module HEADERS FILE
sign_module() {
	local hash

	hash=$(sed -n 's/^CONFIG_MODULE_SIG_HASH="\(.*\)"/\1/p' "$1/.config")
	"$1/scripts/sign-file" "${hash:-sha256}" "$key" "$cert" "$2" ||
		die "cannot sign with $key: is $cert its certificate?"
}

# Leaves it under $files, at the path at which it is installed.
build_module() {
	local headers=/lib/modules/$release/build ko=$work/module/zenpmu.ko
	local compiler=()

	[[ $release =~ ^[0-9][A-Za-z0-9.+_~-]*$ ]] ||
		die "--kernel takes a release as 'uname -r' prints it, not '$release'"
	[[ -e $headers/Makefile ]] ||
		die "Linux $release has no headers here."$'\n'"$(
			how_to_install "$(package_name headers "$release")")"
	# A wrong key should show before the build, and not after it.
	echo trial >"$work/trial"
	[[ -z $key ]] || sign_module "$headers" "$work/trial"

	! grep -qx CONFIG_CC_IS_CLANG=y "$headers/.config" || compiler=(LLVM=1)
	"$top/scripts/stage" "$work/module"
	make -s -j"$(nproc)" -C "$headers" M="$work/module" "${compiler[@]}" ||
		die "zenpmu does not build for Linux $release"
	# Before the signature, which covers the whole file.
	strip --strip-debug "$ko"
	[[ -z $key ]] || sign_module "$headers" "$ko"
	files=$work/files
	install -D -m 644 -t "$files/usr/lib/modules/$release/updates" "$ko"
}

package_module_deb() {
	local name=${release,,} script

	mkdir "$files/DEBIAN"
	cat >"$files/DEBIAN/control" <<-EOF
		Package: zenpmu-modules-${name//[_~]/-}
		Version: $version
		Architecture: amd64
		Section: kernel
		Priority: optional
		Maintainer: $maintainer
		Depends: kmod
		Conflicts: zenpmu-dkms
		Description: perf driver for AMD Zen and Hygon core counters (module)
		 The zenpmu module, built for Linux $release.
	EOF
	# The kernel may have been removed first, or may not be installed yet.
	for script in postinst postrm; do
		printf '%s\n' '#!/bin/sh' \
			"[ ! -e /lib/modules/$release/modules.dep ] || depmod $release" \
			>"$files/DEBIAN/$script"
		chmod 755 "$files/DEBIAN/$script"
	done
	dpkg-deb --root-owner-group --build "$files" "$work/out"
}

package_module_rpm() {
	run_rpmbuild -bb -D "zenpmu_version $version" -D "zenpmu_kernel $release" \
		-D "zenpmu_name ${release//\~/-}" -D "zenpmu_files $files" \
		"$top/packaging/rpm/zenpmu-modules.spec"
}
