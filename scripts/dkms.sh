# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What scripts/install, uninstall and package share.

# Debian leaves these off a user's PATH, and "su" keeps that.
PATH=$PATH:/usr/sbin:/sbin

# shellcheck disable=SC2034 # for the scripts
{
	MODPROBE_CONF=/etc/modprobe.d/zenpmu.conf
	COMMAND=/usr/local/bin/zenpmu
	MANUAL=/usr/local/share/man/man1
	UNITS=/usr/local/lib/systemd/system
	ALERTS=/usr/local/share/zenpmu/alerts.yml
	COMPLETION=/usr/local/share/bash-completion/completions/zenpmu
}

die() {
	echo "scripts/${0##*/}: $*" >&2
	exit 1
}

need_root() {
	((EUID == 0)) || die "needs root: sudo $0"
}

# is_like DISTRIBUTION: is this host that one, or derived from it?
is_like() {
	grep -Eqs "^ID(_LIKE)?=.*$1" /etc/os-release
}

package_manager() {
	if is_like fedora; then
		echo dnf
	elif is_like suse; then
		echo zypper
	else
		echo apt
	fi
}

# package_name headers|perf|libraries [RELEASE]
package_name() {
	case $(package_manager):$1 in
	apt:headers) echo "linux-headers-$2" ;;
	apt:perf) is_like ubuntu && echo "linux-tools-$2" || echo linux-perf ;;
	apt:libraries) echo libjson-c-dev libzstd-dev ;;
	dnf:headers) echo "kernel-devel-$2" ;;
	dnf:libraries) echo json-c-devel libzstd-devel ;;
	zypper:headers) echo "kernel-${2##*-}-devel" ;;
	zypper:libraries) echo libjson-c-devel libzstd-devel ;;
	*:perf) echo perf ;;
	esac
}

how_to_install() {
	echo "Run: sudo $(package_manager) install $*"
}

refuse_if_packaged() {
	dpkg-query --search '/usr/src/zenpmu-*/dkms.conf' &>/dev/null ||
		rpm -q zenpmu-dkms &>/dev/null || return 0
	die "zenpmu belongs to the package zenpmu-dkms: use $(package_manager)"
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
