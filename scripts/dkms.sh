# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What scripts/install, uninstall and package share.

# Debian leaves these off a user's PATH, and "su" keeps that.
PATH=$PATH:/usr/sbin:/sbin

# shellcheck disable=SC2034 # for the scripts
MODPROBE_CONF=/etc/modprobe.d/zenpmu.conf

die() {
	echo "scripts/${0##*/}: $*" >&2
	exit 1
}

need_root() {
	((EUID == 0)) || die "needs root: sudo $0"
}

refuse_if_packaged() {
	local owner

	owner=$(dpkg-query --search '/usr/src/zenpmu-*/dkms.conf' 2>/dev/null) ||
		return 0
	die "zenpmu belongs to the package ${owner%%:*}: use apt"
}

# The versions that DKMS knows, or whose source is still in place.
known_versions() {
	local path

	for path in /var/lib/dkms/zenpmu/[0-9]* /usr/src/zenpmu-[0-9]*; do
		[[ ! -d $path ]] || echo "${path##*zenpmu[/-]}"
	done | sort -u
}

# remove_version VERSION: from every kernel, with its source.
remove_version() {
	[[ ! -d /var/lib/dkms/zenpmu/$1 ]] || dkms remove "zenpmu/$1" --all ||
		die "DKMS could not remove zenpmu $1"
	rm -rf "/usr/src/zenpmu-$1"
}
