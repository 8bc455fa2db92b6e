# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Debian roots. Each kernel has one, with its headers, compiler and perf. It is
# both the place where things are compiled, natively, and the guest's userland.

RIG_BASE_PACKAGES=(
	bc busybox-static cpio diffutils dkms e2fsprogs file gawk gcc jq kmod
	libc6-dev make procps python3 strace util-linux xz-utils zstd
)
RIG_QEMU_PACKAGES=(
	bzip2 dpkg-dev libglib2.0-dev meson ninja-build patch pkgconf
	python3-setuptools python3-venv python3-wheel qemu-system-data seabios
	zlib1g-dev
)
# What the tour runs, in any root. The first has flamegraph.pl.
RIG_TOUR_PACKAGES=libdevel-nytprof-perl,redis-server
# With those, all that it takes to build the module and boot the tour's guest.
RIG_TOUR_ROOT_PACKAGES=(
	base-files base-passwd bash busybox-static coreutils cpio dash diffutils
	e2fsprogs findutils gcc grep kmod libc-bin libc6-dev libjson-c-dev
	libzstd-dev linux-headers-amd64 linux-image-amd64 linux-perf make mawk mount
	qemu-system-x86 sed tar util-linux zstd
)

# Run a command as root: the real one, or that of a user namespace.
rig_as_root()
{
	if ((EUID == 0)); then
		"$@"
	else
		unshare --map-auto --map-root-user "$@"
	fi
}

# rig_need_host_tools: install, or name, the packages that the host lacks.
rig_need_host_tools()
{
	local missing=()

	type -P mmdebstrap >/dev/null || missing+=(mmdebstrap)
	type -P bwrap >/dev/null || missing+=(bubblewrap)
	((EUID == 0)) || type -P newuidmap >/dev/null || missing+=(uidmap)
	((${#missing[@]})) || return 0
	((EUID == 0)) || rig_die "first run: sudo apt install ${missing[*]}"
	rig_say "installing ${missing[*]} on this machine"
	apt-get -qq update >&2
	DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 \
		install --no-install-recommends debian-archive-keyring \
		"${missing[@]}" >/dev/null ||
		rig_die "could not install ${missing[*]}"
}

# rig_enter --bind|--ro-bind ROOT [BWRAP_OPTION...] COMMAND...
rig_enter()
{
	rig_as_root env -i ${http_proxy:+"http_proxy=$http_proxy"} \
		HOME=/tmp LANG=C.UTF-8 TERM="${TERM:-dumb}" \
		PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
		INITRD=No bwrap "$1" "$2" / --dev /dev --proc /proc \
		--perms 1777 --tmpfs /tmp --unshare-pid --die-with-parent \
		--ro-bind-try /etc/resolv.conf /etc/resolv.conf \
		--ro-bind-try /etc/hosts /etc/hosts "${@:3}"
}

# rig_copy_root FROM TO: a copy that may be changed.
rig_copy_root()
{
	rig_remove "$2" && rig_as_root cp -a --reflink=auto "$1" "$2"
}

rig_remove()
{
	rig_as_root rm -rf --one-file-system "$@"
}

# rig_install ROOT APT_ARGUMENT...
rig_install()
{
	rig_enter --bind "$1" apt-get update --error-on=any &&
		rig_enter --bind "$1" apt-get install -y \
			--no-install-recommends "${@:2}" &&
		rig_enter --bind "$1" apt-get clean
}

rig_make_base()
{
	local suite=$1 packages=$2 root=$3

	rig_remove "$root" &&
		rig_as_root mmdebstrap --mode=unshare --variant=apt \
			--include="$packages" --dpkgopt=force-unsafe-io \
			--dpkgopt='path-exclude=/usr/share/doc/*' \
			--dpkgopt='path-exclude=/usr/share/locale/*' \
			--aptopt='Acquire::Retries "3"' "$suite" "$root"
}

# rig_base_root SUITE: print the path of a root that has no kernel yet.
rig_base_root()
{
	local packages=("${RIG_BASE_PACKAGES[@]}")

	[[ $1 != trixie ]] || packages+=("${RIG_QEMU_PACKAGES[@]}")
	rig_cached "base-$1-$(rig_key "${packages[@]}")" \
		"making a Debian $1 root (about a minute)" \
		rig_make_base "$1" "${packages[*]}"
}

# Unpacking takes a third of the time of installing. Of all that the packages'
# scripts would do, the tour needs only these steps.
rig_make_tour_root()
{
	local list=$1 root=$2

	rig_remove "$root" &&
		rig_as_root mmdebstrap --mode=unshare --variant=extract \
			--include="$list" --aptopt='Acquire::Retries "3"' \
			trixie "$root" || return
	# shellcheck disable=SC2016 # for the inner shell
	rig_enter --bind "$root" sh -ec '
		mkdir -p /mnt /media
		cp /usr/share/base-passwd/passwd.master /etc/passwd
		cp /usr/share/base-passwd/group.master /etc/group
		ln -s mawk /usr/bin/awk
		ln -s gcc /usr/bin/cc
		# Reading every module would take depmod ten seconds.
		cd "/lib/modules/$1/kernel"
		find . -type f ! -path "./drivers/acpi/nfit/*" ! -path "./drivers/nvdimm/*" \
			! -path "./drivers/dax/*" ! -path "./fs/ext4/*" ! -path "./fs/jbd2/*" \
			! -name "mbcache.*" ! -name "crc*" -delete
		depmod "$1"' - "$(rig_release "$root")"
}

# rig_tour_root: print the path of the one root that a first tour needs. It has
# Linux 6.12 and Debian's QEMU, but no apt, and only the modules that boot it.
rig_tour_root()
{
	local list="$RIG_TOUR_PACKAGES ${RIG_TOUR_ROOT_PACKAGES[*]}"

	rig_need_host_tools
	rig_cached "tour-$(rig_key "$list")" \
		"unpacking Linux 6.12, perf, QEMU and Redis (under a minute)" \
		rig_make_tour_root "$list"
}

# rig_add_backports ROOT
rig_add_backports()
{
	rig_enter --bind "$1" sed -n \
		's/ trixie main/ trixie-backports main/w /etc/apt/sources.list.d/backports.list' \
		/etc/apt/sources.list
}

rig_make_extended_root()
{
	local root=${*: -1}

	rig_copy_root "$1" "$root" && rig_install "$root" "${@:2:$#-2}"
}

# rig_release ROOT: print what "uname -r" says in its guests.
rig_release()
{
	local kernels=("$1"/boot/vmlinuz-*)

	echo "${kernels[0]##*/vmlinuz-}"
}
