// SPDX-License-Identifier: GPL-2.0
/* Counting around a CPU that goes offline and a machine that sleeps. */
#include <errno.h>
#include <unistd.h>

#include "lib/counting.h"

static void check_counts_on(int cpu, int fd, const char *name)
{
	pin_to_cpu(cpu);
	check_work(1, gain_over(fd, WORK).value[0], name);
	pin_to_cpu(0);
}

static void check_new_event(int cpu, const char *name)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), -1, cpu);

	check_counts_on(cpu, fd, name);
	close(fd);
}

static void offline_in_use(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int task = event_start(attr, 0, -1), second = event_start(attr, -1, 1);

	check_counts_on(1, second, "CPU 1 counts");
	set_online(1, false);
	check_work(1, event_count(second), "its count outlives it");
	check_errno(ENODEV, event_try_open(&attr, -1, 1, -1, 0),
		    "an offline CPU takes no event");
	check_counts_on(0, task, "CPU 0 counts on");

	set_online(1, true);
	check_counts_on(1, task, "a task's event counts on the returned CPU");
	check_new_event(1, "and so does a new one");
	close(second);
	close(task);
}

static void online_in_use(void)
{
	int task;

	set_online(1, false);
	task = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	set_online(1, true);
	check_counts_on(1, task, "a CPU that joins in mid-run counts");
	close(task);
}

static void suspend_in_use(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int task = event_start(attr, 0, -1), first = event_start(attr, -1, 0);
	int sampler;

	attr.sample_period = WORK / 10;
	sampler = event_start(attr, -1, 0);
	work();
	write_file("/sys/power/state", "mem");
	check_work(1, event_count(first), "a CPU's count survives a suspend");
	check_work(1, event_count(task), "a task's count survives it");
	check_work(1, event_count(sampler), "a sampler's count survives it");
	check_counts_on(0, first, "the CPU's event counts on");
	check_counts_on(0, sampler, "the sampler counts on");
	check_counts_on(1, task, "the task's event counts on another CPU");
	check_new_event(1, "a new event counts");
	close(sampler);
	close(first);
	close(task);
}

static void join_after_offline(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int leader = event_open(&attr, -1, 1, -1);

	set_online(1, false);
	set_online(1, true);
	check_errno(ENODEV, sibling_try_open(attr, -1, 1, leader),
		    "a leader that has lost its CPU takes no new member");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "offline_in_use", offline_in_use },
		{ "online_in_use", online_in_use },
		{ "join_after_offline", join_after_offline },
		{ "suspend_in_use", suspend_in_use },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
