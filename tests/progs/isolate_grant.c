// SPDX-License-Identifier: GPL-2.0
/*
 * A fork hands on the RDPMC grant of a mapped cpu event, and the child keeps it
 * after the event has gone. At a switch to that child, the kernel also zeroes
 * each counter that cpu has used. With cpu/rdpmc at 2, so it is for everyone.
 *
 * With a shell command, it makes no check, and runs that while an heir lives.
 */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/host.h"
#include "lib/kmsg.h"
#include "lib/ring.h"

static void wake_when_told(void)
{
	for (;;)
		raise(SIGSTOP);
}

/* Forks a child beside cpu's events, which then run on every counter. */
static pid_t start_reader(bool inherits)
{
	struct perf_event_attr attr = counting_attr("cpu", EV_INSTRUCTIONS);
	int fds[GROUP_MAX];
	struct ring *ring;
	pid_t reader;

	group_open(&attr, 0, -1, fds, hardware_counters());
	ring = inherits ? ring_map(fds[0], 0) : NULL;
	reader = start_as(NOBODY, wake_when_told);
	wait_stopped(reader);
	if (ring)
		ring_unmap(ring);
	event_enable(fds[0]);
	group_close(fds, hardware_counters());
	return reader;
}

static void check_beside(pid_t reader, const char *name, const char *reason)
{
	int fd;

	kmsg_count("");
	fd = event_start(user_attr(EV_INSTRUCTIONS), -1, 1);
	check_eq(0, live("reserved"), "zenpmu does not own what %s can read", name);
	check_eq(1, kmsg_count(reason), "one line says '%s'", reason);
	work();
	step_child(reader);
	check_work(1, event_count(fd), "a switch to the reader spoils no count");
	close(fd);
}

static void granted_to_all(void)
{
	pid_t reader;

	sleep_ms(MUTED_MS);
	write_file(RDPMC_SETTING, "2");
	reader = start_reader(false);
	check_beside(reader, "every process", "cpu/rdpmc is 2");
	stop_child(reader);
	write_file(RDPMC_SETTING, "1");
}

static void inherited(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	pid_t heir = start_reader(true);

	check_beside(heir, "an heir", "has inherited");
	set_counters("own");
	check_errno(EBUSY, event_try_open(&attr, -1, 1, -1, 0),
		    "with counters=own the open fails");
	stop_child(heir);
	check(event_try_open(&attr, -1, 1, -1, 0) >= 0, "until the heir has gone");
}

static int run_beside_heir(const char *command)
{
	pid_t heir = start_reader(true);
	int status = system(command);

	stop_child(heir);
	return !!status;
}

int main(int argc, char **argv)
{
	pin_to_cpu(1);
	if (argc > 1)
		return run_beside_heir(argv[1]);
	granted_to_all();
	inherited();
	return check_status();
}
