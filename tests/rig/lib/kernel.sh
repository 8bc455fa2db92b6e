# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# From what --kernel says to a root that has that kernel.

# Debian drops old builds, so the pin is a series and not one release.
# ZENPMU_UNPINNED=1 takes the newest kernel and QEMU that Debian has today.
RIG_LATEST=7.3
RIG_KERNEL_PACKAGES=(linux-perf libjson-c-dev libzstd-dev)

# rig_userland_for VERSION: the root whose perf suits that kernel's default
# for the parameter "names".
rig_userland_for()
{
	if printf '%s\n' 6.19 "$1" | sort -CV; then
		echo latest
	else
		echo 6.12
	fi
}

# rig_newest_release ROOT SERIES[-FLAVOUR]: among those that apt knows there.
# Debian keeps the images of old backports for longer than their headers.
rig_newest_release()
{
	local series=${2%%-*}
	local pattern="${series/./\\.}\\.[0-9]+\\+deb[0-9.]+${2#"$series"}-amd64"

	rig_enter --bind "$1" apt-cache pkgnames linux-headers- |
		sed -En "s/^linux-headers-($pattern)\$/\\1/p" | sort -V | tail -n 1 |
		grep . || { echo "Debian 13 and its backports have no headers of Linux $2" >&2 && false; }
}

# rig_make_kernel_root BASE KERNEL ROOT: KERNEL is "stable" for the one that the
# release ships, "newest" for that of its backports, or SERIES[-FLAVOUR].
rig_make_kernel_root()
{
	local kernel=$2 root=$3 release=amd64 backports=(-t trixie-backports)

	rig_copy_root "$1" "$root" || return
	if [[ $kernel == stable ]]; then
		rig_install "$root" linux-{image,headers}-amd64 \
			"${RIG_KERNEL_PACKAGES[@]}"
		return
	fi
	rig_add_backports "$root" &&
		rig_enter --bind "$root" apt-get update --error-on=any || return
	if [[ $kernel != newest ]]; then
		release=$(rig_newest_release "$root" "$kernel") || return
		[[ $(rig_userland_for "$release") == latest ]] || backports=()
	fi
	rig_install "$root" "${backports[@]}" linux-{image,headers}-"$release" \
		"${RIG_KERNEL_PACKAGES[@]}"
}

# rig_debian_root NAME SUITE KERNEL
rig_debian_root()
{
	local base key

	base=$(rig_base_root "$2") || exit
	key=$(rig_key "${base##*/}" "$3" "${RIG_KERNEL_PACKAGES[@]}")
	rig_cached "root-$1-$key" "installing Linux $1 and its perf (about a minute)" \
		rig_make_kernel_root "$base" "$3"
}

rig_kernel_root()
{
	local latest=${ZENPMU_UNPINNED:+newest}

	if [[ $1 == 6.1 ]]; then
		rig_debian_root "$1" bookworm stable
	elif [[ $1 == 6.12 ]]; then
		rig_debian_root "$1" trixie stable
	elif [[ $1 == latest ]]; then
		rig_debian_root "$1" trixie "${latest:-$RIG_LATEST}"
	elif [[ $1 == debug ]]; then
		rig_debug_root
	elif [[ $1 =~ ^[6-9]\.[0-9]+(-rt|-cloud)?$ ]]; then
		rig_debian_root "$1" trixie "$1"
	elif [[ -d $1 ]]; then
		rig_source_root "$(realpath -- "$1")"
	elif [[ -f $1 ]]; then
		rig_vendor_root "$(realpath -- "$1")"
	else
		rig_die "unknown kernel '$1': use 6.1, 6.12, latest, debug, a series" \
			"such as 7.3 or 6.12-rt, or the path of an image or a source tree"
	fi
}

# rig_root KERNEL [PACKAGE,...]: print the path of that kernel's root.
rig_root()
{
	local root name packages

	rig_need_host_tools
	root=$(rig_kernel_root "$1") || exit
	if [[ -z ${2-} ]]; then
		echo "$root"
		return
	fi
	name=${root##*/}
	mapfile -t packages < <(tr , '\n' <<<"$2" | sort -u | grep .)
	rig_cached "${name%-*}-$(rig_key "${name##*-}" "${packages[@]}")" \
		"installing ${packages[*]} (about a minute)" \
		rig_make_extended_root "$root" "${packages[@]}"
}
