# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Kernels that are built from source: a user's tree, and the debug kernel. The
# build is in a copy, which is kept, so that an interrupted build goes on and a
# new option compiles little. With LLVM=1 in the environment, as for Kbuild, a
# user's tree is built with clang.

RIG_BUILDER_PACKAGES=bison,flex,libelf-dev,libssl-dev,openssl
RIG_CLANG_PACKAGES=clang,lld,llvm
RIG_DEBUG_SOURCE=linux-source-6.12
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
			-f "/usr/src/$RIG_DEBUG_SOURCE.tar.xz"
}

rig_copy_linux()
{
	rig_remove "$2" && mkdir "$2" &&
		tar -c -C "$1" --exclude=./.git . | tar -xo -C "$2"
}

# rig_configure_linux BUILDER TREE OPTIONS [MAKE_ARGUMENT]...
rig_configure_linux()
{
	echo "$3" >"$2/rig.config" &&
		rig_in_linux_tree "$1" "$2" make KCONFIG_ALLCONFIG=rig.config \
			allnoconfig "${@:4}" || return
	# This file serves only TCP, and in some kernels does not link without it.
	sed -i 's/ request_sock.o//' "$2/net/core/Makefile"
}

# Kconfig silently leaves out an option whose dependencies are not met.
rig_check_options()
{
	! grep -vxFf "$1/.config" "$1/rig.config" |
		sed 's/$/ did not take effect/' | grep .
}

# rig_build_linux STOCK BUILDER TREE ROOT [MAKE_ARGUMENT]...: make ROOT, a copy
# of STOCK that has this kernel in the place of its own.
rig_build_linux()
{
	rig_in_linux_tree "$2" "$3" make -j"$(nproc)" "${@:5}" &&
		rig_copy_root "$1" "$4" || return
	# shellcheck disable=SC2016 # for the inner shell
	rig_in_linux_tree "$2" "$3" --bind "$4" /media bash -ec '
		release=$(<include/config/kernel.release)
		headers=/usr/src/linux-headers-$release
		rm -r /media/boot/* /media/usr/lib/modules/*
		cp arch/x86/boot/bzImage "/media/boot/vmlinuz-$release"
		cp .config "/media/boot/config-$release"
		make INSTALL_MOD_PATH=/media/usr modules_install "$@"
		mkdir "/media$headers"
		cp -a --parents Makefile* Module.symvers .config include scripts \
			arch/x86/{Makefile*,include} tools/objtool/objtool \
			"/media$headers"
		ln -sfT "$headers" "/media/usr/lib/modules/$release/build"
		depmod -b /media "$release"' - "${@:5}"
}

# rig_options NAME...: print the options of those files of the rig.
rig_options()
{
	local name

	for name; do
		grep ^CONFIG "$RIG_DIR/$name.config"
	done
}

# rig_make_debug_root STOCK BUILDER TREE OPTIONS ROOT
rig_make_debug_root()
{
	rig_lock "$3"
	rig_configure_linux "$2" "$3" "$4" && rig_check_options "$3" &&
		rig_build_linux "$1" "$2" "$3" "$5" "${RIG_DEBUG_MAKE[@]}"
}

# rig_debug_root: print the path of the debug kernel's root.
rig_debug_root()
{
	local stock builder tree options key

	stock=$(rig_root 6.12) &&
		builder=$(rig_root 6.12 "$RIG_BUILDER_PACKAGES,$RIG_DEBUG_SOURCE") &&
		tree=$(rig_cached "linux-tree-${builder##*-}" \
			"unpacking Linux (half a minute)" \
			rig_unpack_linux "$builder") || exit
	options=$(rig_options kernel debug)
	key=$(rig_key "${tree##*/}" "${RIG_DEBUG_MAKE[@]}" "$options")
	rig_cached "root-debug-$key" \
		"building the debug kernel (twenty minutes on two cores)" \
		rig_make_debug_root "$stock" "$builder" "$tree" "$options"
}

# rig_make_source_root STOCK BUILDER TREE OPTIONS ROOT: options come and go with
# the versions, so those that this tree lacks are only logged.
rig_make_source_root()
{
	rig_lock "$3"
	rig_configure_linux "$2" "$3" "$4" ${LLVM:+LLVM=1} || return
	rig_check_options "$3"
	rig_build_linux "$1" "$2" "$3" "$5" ${LLVM:+LLVM=1}
}

# rig_source_root DIRECTORY: print the path of a root with that tree's kernel.
rig_source_root()
{
	local compiler=${LLVM:+$RIG_CLANG_PACKAGES}
	local userland stock builder tree options key

	[[ -e $1/Makefile && -d $1/arch/x86 && -d $1/kernel/events ]] ||
		rig_die "$1 is not the top of a Linux source tree"
	userland=$(rig_userland_for "$(sed -En \
		's/^(VERSION|PATCHLEVEL) = //p' "$1/Makefile" | paste -sd .)")
	key=$(find "$1" -name .git -prune -o ! -type d -printf '%P %s %T@\n' |
		rig_sum)
	stock=$(rig_root "$userland" "$compiler") &&
		builder=$(rig_root 6.12 "$RIG_BUILDER_PACKAGES,$compiler") &&
		tree=$(rig_cached "linux-tree-$key${LLVM:+-clang}" \
			"copying $1 (half a minute)" rig_copy_linux "$1") || exit
	options=$(rig_options kernel vendor ${LLVM:+clang})
	rig_cached "root-source-$(rig_key "${stock##*/}" "${tree##*/}" "$options")" \
		"building $1 (about seven minutes on two cores)" \
		rig_make_source_root "$stock" "$builder" "$tree" "$options"
}
