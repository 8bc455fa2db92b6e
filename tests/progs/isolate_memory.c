// SPDX-License-Identifier: GPL-2.0
/* Every way for one user to ask for more backlogs than the cap allows. */
#include <err.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/stall.h"

#define FIRST_SUBUID	200000
#define PROCESSES	4
#define WATCH_MS	100

/* What one of the processes asks for: together, twice the cap. */
static unsigned int portion(void)
{
	return 2 * user_cap() / backlog_size() / PROCESSES;
}

static struct sampler open_one(unsigned int pages)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);

	return sampler_open(&attr, 0, -1, 1, pages);
}

static void map_one(void)
{
	struct sampler sampler = open_one(1);

	sampler_run(&sampler, 2);
}

static void hold_one(void)
{
	map_one();
	pause();
}

static void many_rings(void)
{
	for (unsigned int i = portion(); i; i--)
		map_one();
	pause();
}

/* These lock no memory, so the core's limit on rings does not hold them. */
static void one_ring(void)
{
	struct sampler owner = open_one(STALL_PAGES);

	for (unsigned int i = portion(); i; i--) {
		struct sampler sampler = open_one(0);

		event_ioctl(sampler.fd, PERF_EVENT_IOC_SET_OUTPUT, owner.fd);
		sampler_run(&sampler, 2);
	}
	pause();
}

/* A closed event's backlog is freed later, and has to count until then. */
static void churn(void)
{
	for (unsigned int i = portion(); i; i--) {
		struct sampler sampler = open_one(1);

		sampler_run(&sampler, 2);
		sleep_ms(1);
		sampler_close(&sampler);
	}
	/* What is refused meanwhile stays refused, so go on asking. */
	for (;; sleep_ms(10))
		map_one();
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

static bool exceeds(uint64_t bytes, uint64_t *peak)
{
	uint64_t held = live("backlog_bytes");

	*peak = MAX(*peak, held);
	return held > bytes;
}

static void check_capped(void (*approach)(void), const char *name)
{
	uint64_t cap = user_cap(), full = cap - backlog_size(), peak = 0;
	pid_t pids[PROCESSES + 1];

	for (int i = 0; i < PROCESSES; i++) {
		pids[i] = start_as(NOBODY, approach);
		if (approach == other_uids)
			grant_uid(pids[i], FIRST_SUBUID + i);
	}
	wait_until(PATIENCE_MS, exceeds(full, &peak));
	wait_until(WATCH_MS, exceeds(cap, &peak));
	check_range(full + 1, cap, peak, "%s: a user gets the cap and no more",
		    name);

	pids[PROCESSES] = start_as(NEIGHBOUR, hold_one);
	check(wait_until(PATIENCE_MS, exceeds(cap, &peak)),
	      "%s: another user still gets a backlog", name);
	for (int i = 0; i <= PROCESSES; i++)
		stop_child(pids[i]);
	wait_until(PATIENCE_MS, !live("streams"));
}

int main(void)
{
	check_capped(many_rings, "many rings");
	check_capped(one_ring, "many events on one ring");
	check_capped(churn, "closing and opening");
	check_capped(other_uids, "subordinate uids");
	return check_status();
}
