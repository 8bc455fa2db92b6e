// SPDX-License-Identifier: GPL-2.0
/* Spends a user's allowance for the system call probe, and leaves it spent. */
#include <err.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/child.h"
#include "lib/stall.h"
#include "lib/work.h"

#define ALLOWANCE_MS	30000
#define MARGIN_MS	2000

static void stall_for_good(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_TASK);

	stall_through(&stall, run_phases, RINGFUL);
	raise(SIGSTOP);
}

static pid_t start_stall(uid_t uid)
{
	uint64_t queued = ledger("queued");
	pid_t pid = start_as(uid, stall_for_good);

	wait_stopped(pid);
	if (ledger("queued") <= queued)
		errx(1, "user %u has no backlog", uid);
	return pid;
}

static void end_stall(pid_t pid)
{
	stop_child(pid);
	wait_until(PATIENCE_MS, !live("probes"));
}

static void check_probe_for(uid_t uid, bool expected, const char *name)
{
	pid_t pid = start_stall(uid);

	check_eq(expected, wait_until(200, live("probes")), "%s", name);
	end_stall(pid);
}

int main(int argc, char **argv)
{
	uid_t uid = argc == 2 ? atoi(argv[1]) : 0;
	pid_t user;

	if (!uid)
		errx(2, "usage: isolate_probe UID");
	user = start_stall(uid);
	sleep_ms(ALLOWANCE_MS - MARGIN_MS);
	check_eq(1, live("probes"), "a user's stall has the probe for 30 s");
	sleep_ms(2 * MARGIN_MS);
	check(!live("probes") && live("timers") && ledger("queued"),
	      "and from then on only the timer");

	check_probe_for(uid + 1, true, "another user still gets it");
	check_probe_for(0, true, "and so does root");
	end_stall(user);
	check_probe_for(uid, false, "a new event gains the first user nothing");
	return check_status();
}
