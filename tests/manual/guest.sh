#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest's half of test_manual.sh: runs the blocks that the file guest-blocks
# lists, on a host with the watchdog on, beside a service of known work.
. "$(dirname "$0")/../lib/manual.sh"

SERVICES=/sys/fs/cgroup/system.slice
TEXTFILES=/var/lib/prometheus/node-exporter
UNITS=/usr/local/lib/systemd/system

# The rig's build, in the places where scripts/install would have put its own.
stand_in_for_install() {
	local metrics=${0%/*}/../../tools/zenpmu/metrics

	echo "install zenpmu insmod $ZENPMU_KO \$CMDLINE_OPTS" >/etc/modprobe.d/rig.conf
	install -t /usr/local/bin "$(type -P zenpmu)"
	install -D -m 644 -t "$UNITS" "$metrics"/zenpmu-metrics.*
	install -D -m 644 -t /usr/local/share/zenpmu "$metrics/alerts.yml"
}

# Process 1 is the rig's, so systemd runs in a namespace, which systemctl enters.
# It sees zenpmu's units, and empty stand-ins for the targets that they need.
start_systemd() {
	local stand_ins=/run/units target

	mkdir -p $stand_ins "$TEXTFILES" /sys/fs/cgroup/systemd
	for target in basic sysinit timers; do
		printf '[Unit]\nDefaultDependencies=no\n' >$stand_ins/$target.target
	done
	(echo 0 >/sys/fs/cgroup/systemd/cgroup.procs && container=rig \
		SYSTEMD_UNIT_PATH=$stand_ins:/etc/systemd/system:$UNITS \
		exec unshare --fork --pid --mount-proc --cgroup sh -c '
			umount /sys/fs/cgroup && mount -t cgroup2 none /sys/fs/cgroup &&
			exec /usr/lib/systemd/systemd --unit=basic.target') &>systemd.log &
	timeout 60 sh -c 'until [ -S /run/systemd/private ]; do sleep 0.1; done'
	printf '#!/bin/sh\nexec nsenter -a -t %d /usr/bin/systemctl "$@"\n' \
		"$(pgrep -P $!)" >/usr/local/bin/systemctl
	chmod 755 /usr/local/bin/systemctl
}

stand_in_for_install
# perf starts much sooner if it finds only the bounds of the kernel's text.
grep -E ' _[se]?text$' /proc/kallsyms >/run/kallsyms
mount --bind /run/kallsyms /proc/kallsyms
echo 1 >/proc/sys/kernel/nmi_watchdog
mkdir -p "$SERVICES"/{busy,idle}.service
(echo 0 >"$SERVICES/busy.service/cgroup.procs" &&
	exec spin -c 1 -n 'a worker' -r 0 7M 3M) &
worker=$!

for block in $(<guest-blocks); do
	# The work costs host time, so it runs only where the whole host is measured.
	if grep -Eq -- ' -a | --for-each-cgroup ' "$block.sh"; then
		kill -CONT $worker
	else
		kill -STOP $worker
	fi
	! grep -q systemctl "$block.sh" || start_systemd
	run_block "$block"
	[[ $block != draw-a-flame-graph-1 ]] ||
		step report perf report --stdio -s comm -g none
done
kill $worker
step textfile timeout 60 sh -c \
	"until [ -e $TEXTFILES/zenpmu.prom ]; do sleep 1; done; cat $TEXTFILES/zenpmu.prom"

# What the next boot would do.
zenpmu adopt none >/dev/null && rmmod zenpmu
# shellcheck disable=SC2016 # for the inner shell
step reboot sh -c 'modprobe $(cat /etc/modules-load.d/zenpmu.conf) && zenpmu adopt'
