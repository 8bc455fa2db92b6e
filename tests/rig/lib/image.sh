# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What a guest boots from: its root as a file system image, a kernel and an
# initramfs. Nothing is compressed, since unpacking is slow under emulation.

RIG_IMAGE_SIZE=6G
RIG_BOOT_MODULES=(nfit nd_pmem ext4)

# rig_make_image ROOT IMAGE: a sparse file, with room for the guest to write.
rig_make_image()
{
	rm -f "$2" && truncate -s "$RIG_IMAGE_SIZE" "$2" &&
		rig_enter --ro-bind "$1" --ro-bind "$1" /mnt \
			--bind "$2" /tmp/image mke2fs -q -t ext4 -d /mnt \
			-O ^has_journal,^metadata_csum,^resize_inode \
			-E lazy_itable_init=0 /tmp/image
}

rig_image()
{
	rig_cached "image-${1##*/}" "making the guest's disk (seconds)" \
		rig_make_image "$1"
}

rig_make_boot_files()
{
	rm -rf "$2" && mkdir "$2" &&
		rig_enter --ro-bind "$1" --bind "$2" /mnt \
			--ro-bind "$RIG_DIR/guest" /media \
			/media/make-boot-files "$(rig_release "$1")" /mnt \
			"${RIG_BOOT_MODULES[@]}"
}

# rig_boot_files ROOT: print the directory that holds vmlinux and initramfs.
rig_boot_files()
{
	local key

	key=$(rig_key "${RIG_BOOT_MODULES[@]}" \
		"$(rig_sum "$1"/boot/{vmlinuz,config}-* \
			"$RIG_DIR"/guest/{init,relay.c,make-boot-files})")
	rig_cached "boot-$key" "" rig_make_boot_files "$1"
}
