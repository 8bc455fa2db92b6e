# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A scratch root in which DKMS has installed the module: booting it, upgrading
# it, and searching it afterwards. Source it after native.sh, and keep the
# rig's name for its first kernel in $kernel.

NEXT_VERSION=99.0.0

# set_next_version DIRECTORY
set_next_version() {
	sed -i "/^PACKAGE_VERSION=/s/=.*/=\"$NEXT_VERSION\"/" "$1/dkms.conf"
}

# make_old_headers DIRECTORY: the present headers, but with a perf_event.h that
# lacks a field of Linux 6.0. The compiler looks among the generated ones first.
make_old_headers() {
	# shellcheck disable=SC2016 # for the inner shell
	in_root sh -ec 'mkdir -p "$3" && cp -rLT "$2" "$1" &&
		sed "/lost_samples;/d" "${2%/*}/source/include/linux/perf_event.h" \
			>"$3/perf_event.h"' \
		- "$1" "$HEADERS" "$1/arch/x86/include/generated/linux"
}

# check_modprobe NAME VERSION
# shellcheck disable=SC2154 # the test sets $kernel
check_modprobe() {
	check_eq "$1" "$2 $RELEASE" "$(
		"$CHECKOUT/scripts/run" --root "$ROOT" --kernel "$kernel" --no-module \
			sh -c 'modprobe zenpmu &&
			test -d /sys/bus/event_source/devices/zenpmu &&
			cat /sys/module/zenpmu/version && uname -r' | xargs
	)"
}

# To whatever the backports hold today, which the cached "latest" may not be.
upgrade_kernel() {
	local old=$RELEASE

	rig_add_backports "$ROOT" &&
		rig_install "$ROOT" -t trixie-backports linux-{image,headers}-amd64 &&
		in_root apt-get purge -y "linux-image-$old" "linux-headers-$old" ||
		return
	RELEASE=$(rig_release "$ROOT")
	in_root dpkg --compare-versions "$RELEASE" gt "$old"
}

leftovers() {
	in_root find /boot /etc /usr /var/lib -xdev -path "$CHECKOUT" -prune -o \
		-path "$RIG_CACHE" -prune -o -name '*zenpmu*' -print 2>&1
	in_root sh -c 'grep -l zenpmu /lib/modules/*/modules.dep' 2>&1
}
