// SPDX-License-Identifier: GPL-2.0
/* Every way for one user to ask for more backlog memory than the cap allows. */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/stall.h"

#define FIRST_SUBUID	200000
#define PROCESSES	4
#define RINGS		4

/* What one of the processes asks for: together, twice the cap. */
static uint64_t portion(void)
{
	return 2 * user_cap() / PROCESSES;
}

static void hold_some(void)
{
	stall_with_stacks(portion());
	raise(SIGSTOP);
}

static void many_rings(void)
{
	for (int i = 0; i < RINGS; i++)
		stall_with_stacks(portion() / RINGS);
	raise(SIGSTOP);
}

/* These lock no memory, so the core's limit on rings does not hold them. */
static void one_ring(void)
{
	struct sampler owner = stall_with_stacks(0);
	/* Only the valid part of a stack takes memory, and its start is random. */
	char depth[STACK_DUMP];

	explicit_bzero(depth, sizeof(depth));
	for (int i = 0; i < RINGS; i++) {
		struct sampler sampler = sampler_open(event_attr(owner.fd), 0, -1, 1, 0);

		event_ioctl(sampler.fd, PERF_EVENT_IOC_SET_OUTPUT, owner.fd);
		sampler_run(&sampler, portion() / RINGS / STACK_DUMP * UNTHROTTLED);
	}
	raise(SIGSTOP);
}

/* A closed event's backlog is freed later, and has to count until then. */
static void churn(void)
{
	struct sampler sampler = stall_with_stacks(portion());

	sampler_close(&sampler);
	hold_some();
}

/* Root plays newuidmap, and each process gets a uid of its own. */
static void other_uids(void)
{
	if (unshare(CLONE_NEWUSER))
		err(1, "making a user namespace");
	raise(SIGSTOP);
	if (setuid(0))
		err(1, "taking a subordinate uid");
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	many_rings();
}

static void grant_uid(pid_t pid, uid_t uid)
{
	char path[64], map[64];

	wait_stopped(pid);
	snprintf(path, sizeof(path), "/proc/%d/uid_map", pid);
	snprintf(map, sizeof(map), "0 %u 1", uid);
	write_file(path, map);
	kill(pid, SIGCONT);
}

/* Whether @pid has stopped itself. Meanwhile the peak of the memory is noted. */
static bool has_stopped(pid_t pid, uint64_t *peak)
{
	*peak = MAX(*peak, live("backlog_bytes"));
	return waitpid(pid, NULL, WNOHANG | WUNTRACED) == pid;
}

static void check_capped(void (*approach)(void), const char *name)
{
	uint64_t cap = user_cap(), peak = 0;
	pid_t pids[PROCESSES + 1];

	for (int i = 0; i < PROCESSES; i++) {
		pids[i] = start_as(NOBODY, approach);
		if (approach == other_uids)
			grant_uid(pids[i], FIRST_SUBUID + i);
	}
	for (int i = 0; i < PROCESSES; i++)
		wait_until(PATIENCE_MS, has_stopped(pids[i], &peak));
	check_range(cap / 2, cap, peak, "%s: a user gets no more than the cap", name);

	pids[PROCESSES] = start_as(NEIGHBOUR, hold_some);
	wait_stopped(pids[PROCESSES]);
	check_range(cap + 1, 2 * cap, live("backlog_bytes"),
		    "%s: another user still gets a backlog", name);
	for (int i = 0; i <= PROCESSES; i++)
		stop_child(pids[i]);
	wait_until(PATIENCE_MS, live_settles());
}

int main(void)
{
	check_capped(many_rings, "many rings");
	check_capped(one_ring, "many events on one ring");
	check_capped(churn, "closing and opening");
	check_capped(other_uids, "subordinate uids");
	return check_status();
}
