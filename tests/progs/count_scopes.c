// SPDX-License-Identifier: GPL-2.0
/* An event counts the task or the CPU that it was opened for, and no other. */
#include <sched.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/counting.h"

#define SWITCHES 200

static void work_and_yield(void)
{
	for (int i = 0; i < SWITCHES; i++) {
		spin(WORK / SWITCHES);
		sched_yield();
	}
}

static void per_task(void)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	struct reading before = event_read(fd);
	pid_t neighbour;

	work();
	check_work(1, reading_since(fd, &before).value[0],
		   "a task's instructions are counted");

	before = event_read(fd);
	neighbour = start_child(work_and_yield);
	work_and_yield();
	wait_child(neighbour);
	check_work(1, reading_since(fd, &before).value[0],
		   "a task that shares its CPU counts only its own");
	close(fd);
}

static void across_cpus(void)
{
	int anywhere = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	int on_second = event_start(user_attr(EV_INSTRUCTIONS), 0, 1);

	work();
	pin_to_cpu(1);
	work();
	pin_to_cpu(0);
	work();
	check_work(3, event_count(anywhere), "the count follows a migration");
	check_work(1, event_count(on_second),
		   "a task's event for one CPU counts only there");
	close(anywhere);
	close(on_second);
}

/* A host has other tasks, so these bounds are half a unit wide. */
static void per_cpu(void)
{
	int here = event_start(user_attr(EV_INSTRUCTIONS), -1, 0);
	int there = event_start(user_attr(EV_INSTRUCTIONS), -1, 1);

	work();
	run_child(work);
	pin_to_cpu(1);
	work();
	check_range(2 * WORK, 2.5 * WORK, event_count(here),
		    "a CPU's event counts every task there, read from afar");
	check_range(WORK, 1.5 * WORK, event_count(there),
		    "and another CPU's has its own count");
	pin_to_cpu(0);
	close(here);
	close(there);
}

static void control(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fd = event_open(&attr, 0, -1, -1);
	struct reading off;

	work();
	check_eq(0, event_count(fd), "nothing counts before the enable");
	event_enable(fd);
	work();
	event_disable(fd);
	off = gain_over(fd, WORK);
	check(!off.value[0] && !off.enabled && !off.running,
	      "a disable freezes the count and the times");
	event_enable(fd);
	work();
	check_work(2, event_count(fd), "a second enable adds to the count");
	work();
	event_ioctl(fd, PERF_EVENT_IOC_RESET, 0);
	work();
	check_work(1, event_count(fd), "a reset in mid-run starts from zero");
	close(fd);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "per_task", per_task },
		{ "across_cpus", across_cpus },
		{ "per_cpu", per_cpu },
		{ "control", control },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
