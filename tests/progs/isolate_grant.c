// SPDX-License-Identifier: GPL-2.0
/*
 * A fork hands on the RDPMC grant of a mapped cpu event, and the child keeps it
 * after the event has gone. At a switch to that child, the kernel also zeroes
 * each counter that cpu has used.
 */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/kmsg.h"
#include "lib/ring.h"

static void wake_when_told(void)
{
	for (;;)
		raise(SIGSTOP);
}

static pid_t start_heir(void)
{
	struct perf_event_attr attr = counting_attr("cpu", EV_INSTRUCTIONS);
	int fds[GROUP_MAX];
	struct ring *ring;
	pid_t heir;

	ring = ring_map(group_open(&attr, 0, -1, fds, hardware_counters()), 0);
	heir = start_as(NOBODY, wake_when_told);
	wait_stopped(heir);
	ring_unmap(ring);
	event_enable(fds[0]);
	group_close(fds, hardware_counters());
	return heir;
}

int main(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	pid_t heir;
	int fd;

	pin_to_cpu(1);
	heir = start_heir();
	kmsg_count("");
	fd = event_start(attr, -1, 1);
	check_eq(0, live("reserved"), "zenpmu does not own what the heir can read");
	check_eq(1, kmsg_count("has inherited"), "one line says why");
	work();
	step_child(heir);
	check_work(1, event_count(fd), "a switch to the heir spoils no count");
	close(fd);

	set_counters("own");
	check_errno(EBUSY, event_try_open(&attr, -1, 1, -1, 0),
		    "with counters=own the open fails");
	stop_child(heir);
	check(event_try_open(&attr, -1, 1, -1, 0) >= 0, "until the heir has gone");
	return check_status();
}
