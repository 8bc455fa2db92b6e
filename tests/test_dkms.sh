#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: DKMS installs, follows a module upgrade, and removes
# runs: native
# matrix: 6.1
# only: all
# timeout: 1500
#
# In a copy of the kernel's root, without cmake. After each step a guest boots
# that very root, and loads the module by name. Debian 12's root is here for its
# older DKMS. test_packages.sh has the upgrade of the kernel.

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/installed.sh"
. "$(dirname "$0")/lib/manual.sh"

clone=$TMP/zenpmu

test_refusals() {
	check_fails "install names missing headers" "missing: linux-headers-6.99.0" \
		in_root "$clone/scripts/install" 6.99.0
	in_root mv /usr/sbin/dkms /usr/sbin/dkms.away
	check_fails "install names a missing tool" "apt install dkms" \
		in_root "$clone/scripts/install" "$RELEASE"
	in_root mv /usr/sbin/dkms.away /usr/sbin/dkms
	make_old_headers /lib/modules/6.50.0/build || bail "cannot make old headers"
	check_fails "install refuses an old kernel, whatever its number" "6.1 or later" \
		in_root "$clone/scripts/install" 6.50.0
	in_root rm -r /lib/modules/6.50.0
}

# check_broken_upgrade WHAT
check_broken_upgrade() {
	sed -i '1i #error broken on purpose' "$clone/src/main.c"
	check_fails "$1 that does not build shows why" "broken on purpose" \
		in_root "$clone/scripts/install" "$RELEASE"
	check_eq "and leaves only the old version, installed" \
		"zenpmu/$version, $RELEASE, x86_64: installed" "$(in_root dkms status)"
	sed -i 1d "$clone/src/main.c"
}

test_module_upgrade() {
	check_broken_upgrade "a reinstall"
	run_block_in_clone "$INSTALL_BLOCK" "$clone"
	check_step "one that builds succeeds, as the guide has it" "$INSTALL_BLOCK" "is installed"
	check "and leaves the modprobe.d example" \
		cmp "$clone/packaging/modprobe.conf" "$ROOT/etc/modprobe.d/zenpmu.conf"
	check_eq "and the command" "zenpmu $version" \
		"$(in_root /usr/local/bin/zenpmu --version)"
	set_next_version "$clone"
	check_broken_upgrade "an upgrade"

	check_match "install upgrades, and ends with a command to try" \
		"$NEXT_VERSION is installed.*modprobe zenpmu && sudo zenpmu stat [^"$'\n'"]*\$" \
		"$(in_root "$clone/scripts/install" "$RELEASE" 2>&1)"
	check_eq "it keeps one source, of the listed files" \
		"zenpmu-$NEXT_VERSION Kbuild dkms.conf include scripts src" \
		"$(cd "$ROOT/usr/src" && kept=(zenpmu-* zenpmu-*/*) && echo "${kept[*]##*/}")"
	check_modprobe "modprobe loads the new version" "$NEXT_VERSION"
}

kernel=${ZENPMU_KERNEL:-6.12}
use_kernel "$kernel"
use_scratch_root
[[ ! -e $ROOT/usr/bin/cmake ]] || bail "this root should have no cmake"
fresh_clone "$clone"
version=$(source_version "$clone")
split_page guide/install

ktap_plan 18
test_refusals
check "dkms installs from the checkout" in_root dkms install "$clone" -k "$RELEASE"
check_modprobe "modprobe loads it" "$version"
test_module_upgrade
run_block_in_clone "$REMOVE_BLOCK" "$clone"
check_step "the guide's uninstall succeeds" "$REMOVE_BLOCK" "zenpmu is removed"
check_empty "nothing is left" "$(leftovers)"
check_shown_outputs "$TMP"/{"$INSTALL_BLOCK","$REMOVE_BLOCK"}.text
ktap_finish
