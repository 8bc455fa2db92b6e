// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "driver.h"
#include "watchdog.h"

#define SWITCH		"/proc/sys/kernel/nmi_watchdog"
#define WATCHED_CPUS	"/proc/sys/kernel/watchdog_cpumask"
#define COUNTERS_MAX	16
/* This event and those after it can use any counter, and need only one. */
#define FIRST_EVENT	0xc0

bool watchdog_is_set(void)
{
	return line_is(SWITCH, "1");
}

bool watchdog_owns(json_object *event)
{
	return has_text(event, "state", "open") && get_count(event, "kernel") &&
	       get_count(event, "sampling") && get_real(event, "pid") < 0;
}

/* Moves this process to a CPU that the watchdog watches. Returns it, or -1. */
static int enter_watched_cpu(void)
{
	char *list = read_line(WATCHED_CPUS);
	int cpu = atoi(list ?: "0");
	cpu_set_t only;

	free(list);
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	return sched_setaffinity(0, sizeof(only), &only) ? -1 : cpu;
}

/* A CPU's event goes before those of its tasks, but only root may open one. */
static int open_member(unsigned int index, int cpu, int leader)
{
	struct perf_event_attr attr = {
		.size = PERF_ATTR_SIZE_VER0,
		.type = PERF_TYPE_RAW,
		.config = FIRST_EVENT + index,
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
		.disabled = leader < 0,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	return syscall(SYS_perf_event_open, &attr, geteuid() ? 0 : -1, cpu,
		       leader, PERF_FLAG_FD_CLOEXEC);
}

static bool group_runs(int leader)
{
	struct {
		uint64_t count, running;
	} reading;

	ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
	ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
	return read(leader, &reading, sizeof(reading)) > 0 && reading.running;
}

/*
 * A living watchdog is pinned to a counter, so a group that needs them all
 * cannot run. The group is flexible, and so pushes nobody off. EBUSY means that
 * cpu has no event at all, and that zenpmu does not take cpu's.
 */
static bool counters_are_free(unsigned int counters, int cpu)
{
	unsigned int opened;
	int fds[COUNTERS_MAX];
	bool are_free;

	for (opened = 0; opened < counters; opened++) {
		fds[opened] = open_member(opened, cpu, opened ? fds[0] : -1);
		if (fds[opened] < 0)
			break;
	}
	are_free = opened < counters ? errno == EBUSY : group_runs(fds[0]);
	while (opened--)
		close(fds[opened]);
	return are_free;
}

bool watchdog_is_seen_dead(void)
{
	unsigned int counters = driver_number("caps/counters");
	cpu_set_t before;
	bool is_dead;
	int cpu;

	if (!counters || counters > COUNTERS_MAX ||
	    sched_getaffinity(0, sizeof(before), &before))
		return false;
	cpu = enter_watched_cpu();
	is_dead = cpu >= 0 && counters_are_free(counters, cpu);
	sched_setaffinity(0, sizeof(before), &before);
	return is_dead;
}

static bool is_listed(json_object *events)
{
	struct json_object_iter event;

	json_object_object_foreachC(events, event) {
		if (watchdog_owns(event.val) &&
		    has_text(event.val, "mode", "own"))
			return true;
	}
	return false;
}

enum watchdog watchdog_find(json_object *events, json_object *live)
{
	if (!watchdog_is_set())
		return WATCHDOG_OFF;
	if (events && is_listed(events))
		return WATCHDOG_ON_ZENPMU;
	if (get_count(live, "reserved"))
		return WATCHDOG_DEAD;
	return events || !driver_has_pmu() ? WATCHDOG_ON_CPU : WATCHDOG_ON;
}

const char *watchdog_name(enum watchdog state)
{
	static const char *const names[] = {
		[WATCHDOG_OFF] = "off",
		[WATCHDOG_ON_CPU] = "cpu",
		[WATCHDOG_ON_ZENPMU] = "zenpmu",
		[WATCHDOG_DEAD] = "dead",
		[WATCHDOG_ON] = "on",
	};

	return names[state];
}

/* A signal between the two writes would leave the host without it. */
void watchdog_restart(void)
{
	sigset_t all, before;

	if (!watchdog_is_set())
		return;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	if (!write_line(SWITCH, "0"))
		fail("cannot move the watchdog: " SWITCH ": %m");
	if (!write_line(SWITCH, "1"))
		fail("the watchdog is off, and cannot be switched on again: " SWITCH ": %m");
	sigprocmask(SIG_SETMASK, &before, NULL);
}
