# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A kernel that somebody else has built, given by its image. Its modules and
# headers are where its packages put them: on this machine, or under the
# directory into which those were unpacked.

# rig_bytes FILE OFFSET COUNT: as text.
rig_bytes()
{
	dd if="$1" bs=1 skip=$(($2)) count="$3" status=none | tr '\0' ' '
}

# rig_image_release IMAGE: a bzImage's header points to the text of its version.
rig_image_release()
{
	local version

	[[ $(rig_bytes "$1" 0x202 4) == HdrS ]] ||
		rig_die "$1 is not an x86 kernel's image"
	version=$(rig_bytes "$1" "0x200 + $(od -A n -t u2 -j 0x20e -N 2 "$1")" 128)
	echo "${version%% *}"
}

# rig_find_modules IMAGE RELEASE: print the directory of its modules.
rig_find_modules()
{
	local here=${1%/*} place

	for place in "$here" "${here%/boot}"{/usr,}"/lib/modules/$2"; do
		[[ ! -d $place/kernel ]] || { echo "$place" && return; }
	done
	rig_die "the modules of Linux $2 are not in ${here%/boot}/lib/modules"
}

# rig_compiler_packages CONFIG: the compiler that such headers call by name.
rig_compiler_packages()
{
	if grep -qx CONFIG_CC_IS_CLANG=y "$1"; then
		echo "$RIG_CLANG_PACKAGES"
	else
		sed -En 's/^CONFIG_CC_VERSION_TEXT="[^ ]*(gcc-[0-9]+) .*/\1/p' "$1"
	fi
}

# rig_make_vendor_root STOCK IMAGE RELEASE MODULES TOP HEADERS ROOT
rig_make_vendor_root()
{
	local root=$7 modules=$7/usr/lib/modules/$3 part

	rig_copy_root "$1" "$root" &&
		rig_remove "$root"/{boot/*,usr/lib/modules/*} &&
		rig_as_root cp "$2" "$root/boot/vmlinuz-$3" &&
		rig_as_root cp "$5$6/.config" "$root/boot/config-$3" &&
		rig_as_root cp -r "$4" "$modules" || return
	# Debian and Ubuntu spread the headers over several directories.
	for part in "$5$6" "$5/usr/src/linux-"*"headers-${3%%[-+]*}"* \
		"$5"/usr/lib/linux-kbuild-*; do
		[[ -d $part ]] || continue
		part=${part#"$5"}
		rig_as_root mkdir -p "$root${part%/*}" &&
			rig_as_root cp -rT "$5$part" "$root$part" || return
	done
	rig_as_root ln -sfT "$6" "$modules/build" &&
		rig_enter --bind "$root" depmod "$3"
}

# rig_vendor_root IMAGE: print the path of a root with that kernel.
rig_vendor_root()
{
	local release modules top headers stock key

	[[ -r $1 ]] || rig_die "cannot read $1"
	release=$(rig_image_release "$1") &&
		modules=$(rig_find_modules "$1" "$release") || exit
	top=${modules%/lib/modules/*} top=${top%/usr}
	headers=$(readlink "$modules/build")
	# A relative link starts from where the modules would be installed.
	[[ $headers == /* ]] ||
		headers=$(realpath -ms "/usr/lib/modules/$release/${headers:-build}")
	[[ -e $top$headers/.config ]] ||
		rig_die "the headers of Linux $release are not in $top$headers"

	stock=$(rig_root "$(rig_userland_for "$release")" \
		"$(rig_compiler_packages "$top$headers/.config")") || exit
	key=$(rig_key "${stock##*/}" "$(rig_sum "$1" "$top$headers/.config")")
	rig_cached "root-vendor-$key" "installing Linux $release (seconds)" \
		rig_make_vendor_root "$stock" "$1" "$release" "$modules" "$top" \
		"$headers"
}
