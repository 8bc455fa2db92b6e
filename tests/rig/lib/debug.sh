# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The debug kernel: Debian's source of Linux 6.12, with debug.config. Its root
# is 6.12's, with this kernel in the place of Debian's. The build tree is kept,
# so that an interrupted build goes on and a new option compiles little.

RIG_DEBUG_PACKAGES=bison,flex,libelf-dev,libssl-dev,linux-source-6.12,openssl
# The PVH entry would call memcmp(), which KASAN checks, before KASAN is set up.
RIG_DEBUG_MAKE=(CFLAGS_enlighten.o=-minline-all-stringops)

# rig_in_linux_tree BUILDER TREE [BWRAP_OPTION...] COMMAND...
rig_in_linux_tree()
{
	rig_enter --ro-bind "$1" --bind "$2" /mnt --chdir /mnt \
		--setenv KBUILD_BUILD_USER rig --setenv KBUILD_BUILD_HOST rig \
		"${@:3}"
}

rig_unpack_linux()
{
	rig_remove "$2" && mkdir "$2" &&
		rig_in_linux_tree "$@" tar -xo --strip-components=1 \
			-f /usr/src/linux-source-6.12.tar.xz
}

# Kconfig silently leaves out an option whose dependencies are not met.
rig_configure_linux()
{
	local tree=$2

	grep ^CONFIG "$RIG_DIR/debug.config" >"$tree/rig.config" &&
		rig_in_linux_tree "$@" make KCONFIG_ALLCONFIG=rig.config \
			allnoconfig || return
	! grep -vxFf "$tree/.config" "$tree/rig.config" |
		sed 's/$/ did not take effect/' | grep .
}

# rig_install_linux BUILDER TREE ROOT
rig_install_linux()
{
	# shellcheck disable=SC2016 # for the inner shell
	rig_in_linux_tree "$1" "$2" --bind "$3" /media bash -ec '
		release=$(<include/config/kernel.release)
		headers=/usr/src/linux-headers-$release
		rm -r /media/boot/* /media/usr/lib/modules/*
		cp arch/x86/boot/bzImage "/media/boot/vmlinuz-$release"
		cp .config "/media/boot/config-$release"
		make INSTALL_MOD_PATH=/media/usr modules_install
		make run-command KBUILD_RUN_COMMAND="scripts/package/install-extmod-build /media$headers"
		ln -sfT "$headers" "/media/usr/lib/modules/$release/build"
		depmod -b /media "$release"'
}

rig_make_debug_root()
{
	local stock=$1 builder=$2 tree=$3 root=$4

	rig_lock "$tree"
	# This file serves only TCP, and does not link without it.
	sed -i 's/ request_sock.o//' "$tree/net/core/Makefile" &&
		rig_configure_linux "$builder" "$tree" &&
		rig_in_linux_tree "$builder" "$tree" make -j"$(nproc)" \
			"${RIG_DEBUG_MAKE[@]}" &&
		rig_copy_root "$stock" "$root" &&
		rig_install_linux "$builder" "$tree" "$root"
}

# rig_debug_root: print the path of the debug kernel's root.
rig_debug_root()
{
	local stock builder tree key

	stock=$(rig_root 6.12) &&
		builder=$(rig_root 6.12 "$RIG_DEBUG_PACKAGES") &&
		tree=$(rig_cached "linux-tree-${builder##*-}" \
			"unpacking Linux (half a minute)" \
			rig_unpack_linux "$builder") || exit
	key=$(rig_key "${tree##*/}" "${RIG_DEBUG_MAKE[@]}" \
		"$(grep ^CONFIG "$RIG_DIR/debug.config")")
	rig_cached "root-debug-$key" \
		"building the debug kernel (twenty minutes on two cores)" \
		rig_make_debug_root "$stock" "$builder" "$tree"
}
