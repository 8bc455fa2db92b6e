# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# checkpatch, the kselftest framework and the kernel's own tests of perf events.
# Debian ships them only inside the kernel's source package, so they are
# unpacked once into the rig's cache.

LINUX_TOOLS_PACKAGE=linux-source-6.12
LINUX_TOOLS=(
	scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch}
	tools/testing/selftests/{lib.mk,run_kselftest.sh,kselftest}
	tools/testing/selftests/{kselftest.h,kselftest_harness.h,perf_events}
)

make_linux_tools() {
	local root=$1 tools=$2 name=$LINUX_TOOLS_PACKAGE

	rig_remove "$tools" && mkdir -p "$tools" || return
	rig_enter --ro-bind "$root" --bind "$tools" /mnt --chdir /tmp \
		--tmpfs /var/lib/apt/lists --tmpfs /var/cache/apt \
		bash -e -o pipefail -c "
			apt-get -o APT::Sandbox::User=root update --error-on=any
			apt-get -o APT::Sandbox::User=root download $name
			dpkg-deb --extract ${name}_*.deb .
			xz -dcT0 usr/src/$name.tar.xz | tar -x -C /mnt \
				--no-same-owner --strip-components=1 \
				${LINUX_TOOLS[*]/#/$name/}"
}

# linux_tools: print the path of a kernel tree that holds only these.
linux_tools() {
	local root

	root=$(rig_root 6.12) || exit
	rig_cached "linux-tools-$(rig_key "$LINUX_TOOLS_PACKAGE" "${LINUX_TOOLS[@]}")" \
		"unpacking checkpatch and kselftest (about half a minute)" \
		make_linux_tools "$root"
}
