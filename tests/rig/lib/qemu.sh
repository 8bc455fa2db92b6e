# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# QEMU, from Debian 13's source package, with the PMU model. The build tree is
# kept, so that a change to the model compiles only the model.

# hooks.patch is for this series. ZENPMU_UNPINNED=1 tries the backports' instead.
RIG_QEMU_SERIES=10.0
RIG_QEMU_OPTIONS=(
	--target-list=x86_64-softmmu --enable-tcg --without-default-features
	--without-default-devices --with-devices-x86_64=rig --disable-download
	--disable-debug-info --disable-werror --disable-qom-cast-debug
	--disable-stack-protector --disable-install-blobs
	--enable-trace-backends=nop
)

# rig_in_qemu_tree BASE TREE COMMAND...
rig_in_qemu_tree()
{
	rig_enter --ro-bind "$1" --bind "$2" /mnt --chdir /mnt "${@:3}"
}

rig_fetch_qemu()
{
	local base=$1 tree=$2
	local apt=(apt-get -o Dir::Etc::SourceList=/mnt/sources.list
		-o Dir::State::Lists=/mnt/lists -o Dir::Cache=/tmp
		-o APT::Sandbox::User=root)

	rig_remove "$tree" && mkdir -p "$tree/lists/partial" "$tree/build" &&
		sed -n 's/^deb /deb-src /p' "$base/etc/apt/sources.list" \
			>"$tree/sources.list" || return
	[[ -z ${ZENPMU_UNPINNED-} ]] ||
		sed -i '/ trixie main/ { p; s/trixie/&-backports/ }' "$tree/sources.list"
	rig_in_qemu_tree "$@" "${apt[@]}" update --error-on=any &&
		rig_in_qemu_tree "$@" "${apt[@]}" source qemu &&
		mv "$tree"/qemu-*/ "$tree/src" &&
		rig_remove "$tree/lists" "$tree"/qemu_* || return
	[[ ${ZENPMU_UNPINNED-} || $(<"$tree/src/VERSION") == "$RIG_QEMU_SERIES".* ]] ||
		! echo "Debian's QEMU is no longer $RIG_QEMU_SERIES: try ZENPMU_UNPINNED=1"
}

# Files that have not changed keep their times.
rig_copy_model()
{
	install -C -D -m 644 -t "$1/src/target/i386/amd-pmu" \
		"$RIG_DIR"/qemu/amd-pmu/*
}

rig_configure_qemu()
{
	local tree=$2

	# With more fuzz, a hook would go into a newer QEMU by its line number.
	patch -d "$tree/src" -p1 --fuzz=1 <"$RIG_DIR/qemu/hooks.patch" &&
		cp "$RIG_DIR/qemu/devices.mak" \
			"$tree/src/configs/devices/x86_64-softmmu/rig.mak" &&
		rig_copy_model "$tree" &&
		rig_in_qemu_tree "$@" env -C build ../src/configure \
			"${RIG_QEMU_OPTIONS[@]}"
}

rig_compile_qemu()
{
	rig_copy_model "$2" &&
		rig_in_qemu_tree "$@" ninja -C build qemu-system-x86_64
}

rig_make_qemu_tree()
{
	if [[ ! -e $2/configured ]]; then
		rig_fetch_qemu "$@" && rig_configure_qemu "$@" &&
			touch "$2/configured" || return
	fi
	rig_compile_qemu "$@"
}

rig_make_qemu()
{
	local base=$1 tree=$2 binary=$3

	rig_lock "$tree"
	rig_compile_qemu "$base" "$tree" &&
		cp "$tree/build/qemu-system-x86_64" "$binary"
}

# rig_qemu BASE: print the path of the binary, which needs BASE's libraries.
rig_qemu()
{
	local base=$1 key tree

	key=$(rig_key "${base##*/}" "${RIG_QEMU_OPTIONS[@]}" ${ZENPMU_UNPINNED:+newest} \
		"$(rig_sum "$RIG_DIR"/qemu/{hooks.patch,devices.mak})")
	tree=$(rig_cached "qemu-tree-$key" \
		"building QEMU (about four minutes on two cores)" \
		rig_make_qemu_tree "$base") || exit
	key=$(rig_key "$key" "$(rig_sum "$RIG_DIR"/qemu/amd-pmu/*)")
	rig_cached "qemu-$key" "linking QEMU with the PMU model (seconds)" \
		rig_make_qemu "$base" "$tree"
}

# With RIG_STOCK_QEMU=yes, machines run on Debian's own build, which has no model.
# rig_emulator_root: print the root that has the emulator's libraries.
rig_emulator_root()
{
	if [[ ${RIG_STOCK_QEMU-} == yes ]]; then
		rig_tour_root
	else
		rig_base_root trixie
	fi
}

# rig_emulator ROOT: print the path of the binary.
rig_emulator()
{
	if [[ ${RIG_STOCK_QEMU-} == yes ]]; then
		echo "$1/usr/bin/qemu-system-x86_64"
	else
		rig_qemu "$1"
	fi
}
