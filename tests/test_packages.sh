#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# title: The Debian packages install, count, follow upgrades and purge
# runs: native
# only: all
# timeout: 1800
#
# One root builds them from a git clone. Another, which sees only the packages,
# installs them and is booted twice: the first guest also follows the
# troubleshooting page. The module is compiled three times, once for each step
# that must compile it.

. "$(dirname "$0")/lib/ktap.sh"
. "$(dirname "$0")/lib/cleanup.sh"
. "$(dirname "$0")/lib/native.sh"
. "$(dirname "$0")/lib/installed.sh"
. "$(dirname "$0")/lib/manual.sh"

OLD_RELEASE=5.10.0-0-amd64
KEY=/var/lib/dkms/mok.pub
clone=$TMP/clone debs=$TMP/debs

# The origin holds the working tree, so that uncommitted work is tested too.
clone_from_url() {
	local git=(git -C "$TMP/origin" -c user.name=test -c user.email=)

	fresh_clone "$TMP/origin"
	"${git[@]}" init -q && "${git[@]}" add . && "${git[@]}" commit -qm test &&
		git clone -q "file://$TMP/origin" "$clone"
}

# Debian 13 has no kernel that is too old. This package holds headers that
# play one, and calls the hooks as a real one does.
package_old_headers() {
	local tree=$TMP/old-headers

	mkdir -p "$tree"/{DEBIAN,usr/lib/modules/$OLD_RELEASE}
	make_old_headers "$tree/usr/lib/modules/$OLD_RELEASE/build" || return
	printf '%s\n' "Package: old-headers" "Version: 1" "Architecture: all" \
		"Maintainer: test" "Description: test" >"$tree/DEBIAN/control"
	printf '%s\n' '#!/bin/sh' \
		"run-parts --exit-on-error --arg=$OLD_RELEASE /etc/kernel/header_postinst.d" \
		>"$tree/DEBIAN/postinst"
	chmod 755 "$tree"/DEBIAN{,/postinst}
	in_root dpkg-deb --root-owner-group -Znone --build "$tree" "$debs/old-headers.deb"
}

test_build() {
	check "one command builds them" in_root "$clone/scripts/package" "$debs"
	check_empty "it leaves the clone as it was" \
		"$(git -C "$clone" status --porcelain --ignored 2>&1)"
	check "lintian has no error and no warning" \
		in_root lintian --fail-on error,warning "$debs/zenpmu_${version}_amd64.changes"
	set_next_version "$clone"
	check "a new version takes only a change of dkms.conf" \
		in_root "$clone/scripts/package" "$debs"
	package_old_headers >/dev/null || bail "cannot make the old headers"
}

# apt_step NAME ARGUMENT...: with the packages in /mnt, and no checkout.
apt_step() {
	step "$TMP/$1" rig_enter --bind "$ROOT" --ro-bind "$debs" /mnt \
		apt-get -y --no-install-recommends "${@:2}"
}

# install_version STEP VERSION
install_version() {
	apt_step "$1" install /mnt/zenpmu-{dkms,tools}_"$2"_amd64.deb
}

initramfs_listing() {
	in_root sh -c "mkinitramfs -c zstd -l 1 -o /dev/shm/initrd $RELEASE &&
		lsinitramfs /dev/shm/initrd"
}

test_install() {
	local listing

	apt_step old install /mnt/old-headers.deb
	install_version install "$version"
	check_step "apt installs them, and DKMS passes over an old kernel" install \
		"$OLD_RELEASE.*BUILD_EXCLUSIVE"
	apt_step old reinstall /mnt/old-headers.deb
	check_step "an old kernel that comes later is skipped too" old \
		"$OLD_RELEASE was skipped for module\(s\) zenpmu"
	apt_step old purge old-headers
	run_block_in_root the-module-does-not-load-1
	check_eq "only the supported kernel has the module" \
		"zenpmu/$version, $RELEASE, x86_64: installed" \
		"$(<"$TMP/the-module-does-not-load-1.out")"

	check_empty "no alias and no list loads it" "$(
		in_root modprobe -S "$RELEASE" --showconfig | grep zenpmu
		in_root grep -rs zenpmu /etc/modules {/etc,/usr/lib}/{modules-load.d,udev}
	)"
	check_eq "the modprobe.d example is a conffile, of comments alone" \
		"/etc/modprobe.d/zenpmu.conf 0" \
		"$(in_root cat /var/lib/dpkg/info/zenpmu-dkms.conffiles) $(
			in_root grep -c '^[^#]' /etc/modprobe.d/zenpmu.conf)"
	listing=$(initramfs_listing)
	check_eq "a new initramfs has modules, but not this one" ext4 \
		"$(grep -o 'ext4\|zenpmu\.ko' <<<"$listing" | sort -u)"
}

# Runs in the guest, without the rig's own module and programs. Neither
# enforcement nor lockdown can be undone, so they come last. QEMU has no UEFI
# here: the Secure Boot variable is a mock, and the kernel's refusal is real.
# shellcheck disable=SC2317 # in_guest calls it
first_boot() {
	local variables=/sys/firmware/efi/efivars block

	PATH=/usr/sbin:/usr/bin
	mount --bind /dev/null /proc/kallsyms
	mount -t securityfs none /sys/kernel/security
	run_block the-module-does-not-load-2
	echo 1 >/proc/sys/kernel/nmi_watchdog
	for block in troubleshooting the-counters-are-busy permission-is-denied \
		samples-are-missing reporting-a-bug; do
		run_block "$block-1"
	done

	echo 1 >/sys/module/module/parameters/sig_enforce
	echo integrity >/sys/kernel/security/lockdown
	step lockdown cat /sys/kernel/security/lockdown /sys/kernel/debug/zenpmu/ledger
	step verify zenpmu verify

	step held modprobe -r zenpmu
	# The rest of that script would have DKMS delete the module.
	mount --bind /bin/true /usr/sbin/dkms
	step prerm env DPKG_MAINTSCRIPT_PACKAGE=zenpmu-dkms \
		/var/lib/dpkg/info/zenpmu-dkms.prerm remove
	step released zenpmu adopt
	run_block the-module-does-not-unload-1
	step refusal modprobe zenpmu
	mount -t tmpfs none /sys/firmware && mkdir -p "$variables"
	printf '\6\0\0\0\1' >"$variables/SecureBoot-8be4df61-93ca-11d2-aa0d-00e098032b8c"
	step cure zenpmu doctor
	run_block the-key-is-rejected-1
}

test_first_boot() {
	check "a guest boots that root, and ends cleanly under lockdown" \
		in_guest first_boot --root "$ROOT" --no-module
	check_step "modprobe loads the module" the-module-does-not-load-2 "zenpmu: "
	check_step "it counts and samples a known loop" troubleshooting-1 \
		"version $version is loaded.*zenpmu can count and sample"
	check_step "a busy host's cure runs" the-counters-are-busy-1 "watchdog: on zenpmu"
	check_step "so does that for permissions" permission-is-denied-1 \
		"[0-9] +zenpmu/instructions/u"
	check_step "a recording is complete" samples-are-missing-1 "complete \(held"
	check_step "the bug report has the driver's log" reporting-a-bug-1 "zenpmu: open id="

	check_step "the ledger is readable under lockdown" lockdown \
		"\[integrity\].*accepted [1-9]"
	check_step "and verify still reads the books" verify "complete \(held"
	check_step "the watchdog holds the module" held "in use" 1
	check_step "until the package is removed" released "adopt: none.*on cpu"
	check_step "then it unloads" the-module-does-not-unload-1 "on cpu"
	check_step "with signatures enforced, the module is refused" refusal \
		"Key was rejected" 1
	check_step "doctor names the key to enrol" cure "mokutil --import $KEY" 1
	check_eq "that key is the one that signed the module" 1 \
		"$(tr -d : <"$TMP/the-key-is-rejected-1.out" |
			sed 's/^serial=//' | uniq -d | grep -Ec '^[0-9A-F]{16,}$')"
	check_every_block_ran
	check_shown_outputs "$TMP"/*.text
}

test_upgrades() {
	install_version upgrade "$NEXT_VERSION"
	check_step "apt upgrades the packages" upgrade "zenpmu-dkms \($NEXT_VERSION\)"
	check_eq "the new module and command replace the old" \
		"$NEXT_VERSION $RELEASE, zenpmu $NEXT_VERSION" \
		"$(module_identity -k "$RELEASE" zenpmu), $(in_root zenpmu --version)"
	check_empty "nothing of the old version stays" "$(leftovers | grep -F "$version")"
	check "apt upgrades the kernel" upgrade_kernel
	check_modprobe "modprobe loads the module on the new kernel" "$NEXT_VERSION"
	check_fails "the rig keeps its own module off that kernel" "add --no-module" \
		"$CHECKOUT/scripts/run" --root "$ROOT" true
}

kernel=6.12
clone_from_url || bail "cannot clone"
version=$(source_version "$clone")
split_page guide/troubleshooting

ktap_plan 35
use_kernel "$kernel" "$PACKAGER_PACKAGES"
test_build
use_kernel "$kernel"
use_scratch_root
test_install
test_first_boot
test_upgrades
apt_step purge purge zenpmu-dkms zenpmu-tools
check_step "apt purges them" purge "Removing zenpmu-dkms"
check_empty "nothing is left" "$(leftovers)"
ktap_finish
