# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# A scratch root in which DKMS has installed the module: booting it, upgrading
# it, and searching it afterwards. Source it after native.sh, and keep the
# rig's name for the root's kernel in $kernel.

NEXT_VERSION=99.0.0

# set_next_version DIRECTORY
set_next_version() {
	sed -i "/^PACKAGE_VERSION=/s/=.*/=\"$NEXT_VERSION\"/" "$1/dkms.conf"
}

# check_modprobe NAME VERSION
check_modprobe() {
	check_eq "$1" "$2 $RELEASE" "$(
		"$CHECKOUT/scripts/run" --root "$ROOT" --kernel "$kernel" --no-module \
			sh -c 'modprobe zenpmu &&
			test -d /sys/bus/event_source/devices/zenpmu &&
			cat /sys/module/zenpmu/version && uname -r' | xargs
	)"
}

upgrade_kernel() {
	local old=$RELEASE latest list=etc/apt/sources.list.d/backports.list

	latest=$(rig_root latest) && in_root tee "/$list" <"$latest/$list" &&
		rig_install "$ROOT" -t trixie-backports linux-{image,headers}-amd64 &&
		in_root apt-get purge -y "linux-image-$old" "linux-headers-$old" ||
		return
	RELEASE=$(rig_release "$ROOT") kernel=latest
	[[ $RELEASE == "$(rig_release "$latest")" ]] && return
	echo "apt gave $RELEASE; remove $latest if its kernel is older"
	return 1
}

leftovers() {
	in_root find /boot /etc /usr /var/lib -xdev -path "$CHECKOUT" -prune -o \
		-path "$RIG_CACHE" -prune -o -name '*zenpmu*' -print 2>&1
	in_root sh -c 'grep -l zenpmu /lib/modules/*/modules.dep' 2>&1
}
