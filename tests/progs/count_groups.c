// SPDX-License-Identifier: GPL-2.0
/* Groups go onto the counters, are read and are controlled as one. */
#include <unistd.h>

#include "lib/counting.h"

static int fds[GROUP_MAX];
static unsigned int size;

static int open_full_group(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);

	size = free_counters();
	return group_open(&attr, 0, -1, fds, size);
}

static bool all_zero(struct reading reading)
{
	for (unsigned int i = 0; i < reading.nr; i++)
		if (reading.value[i])
			return false;
	return true;
}

static bool has_every_member(struct reading reading)
{
	for (unsigned int i = 0; i < size; i++)
		if (reading.id[i] != event_id(fds[i]))
			return false;
	return reading.nr == size;
}

static void together(void)
{
	int alone = event_start(user_attr(EV_BRANCHES), 0, -1);
	uint64_t branches = gain_over(alone, WORK).value[0];
	struct reading group;
	int leader;

	close(alone);
	leader = open_full_group();
	check(all_zero(gain_over(leader, WORK)),
	      "siblings wait for their leader");
	event_enable(leader);
	group = gain_over(leader, WORK);
	check(has_every_member(group), "one read gives a full-size group");
	check(ran_throughout(group), "it runs all the time");
	check_work(1, group.value[0], "the leader counts its event");
	check_within(branches, group.value[BRANCHES], 1,
		     "a sibling counts what it does alone");

	event_disable(fds[BRANCHES]);
	group = gain_over(leader, WORK);
	check(group.value[0] && !group.value[BRANCHES],
	      "a sibling is disabled on its own");
	event_disable(leader);
	check(all_zero(gain_over(leader, WORK)), "the leader stops them all");
	event_ioctl(leader, PERF_EVENT_IOC_RESET, PERF_IOC_FLAG_GROUP);
	check(all_zero(event_read(leader)), "a group reset clears them all");
	group_close(fds, size);
}

static void all_or_nothing(void)
{
	struct perf_event_attr attr = user_attr(EV_NEAR_RETURNS);
	int blocker, leader = open_full_group();
	struct reading group;

	attr.pinned = 1;
	blocker = event_start(attr, 0, -1);
	event_enable(leader);
	group = gain_over(leader, WORK);
	check(group.enabled && !group.running,
	      "a group that is one counter short waits");
	check(all_zero(event_read(leader)), "and no member counts");

	close(blocker);
	/* Only the next rotation notices the free counter. */
	check(wait_until(2000, ran_throughout(gain_over(leader, WORK))),
	      "it runs once the counter is free");
	group_close(fds, size);
}

static struct perf_event_attr task_clock_attr(void)
{
	return counting_attr("software", PERF_COUNT_SW_TASK_CLOCK);
}

static void software_sibling(void)
{
	int leader = open_full_group();
	struct reading group;

	fds[size++] = sibling_open(task_clock_attr(), 0, -1, leader);
	event_enable(leader);
	group = gain_over(leader, WORK);
	check_work(1, group.value[0], "a software sibling takes no counter");
	check_within(group.running, group.value[size - 1], 2,
		     "and its clock is the group's running time");
	group_close(fds, size);
}

static void software_leader(void)
{
	struct perf_event_attr attr = task_clock_attr();
	struct reading group;

	attr.read_format |= PERF_FORMAT_GROUP;
	fds[0] = event_open(&attr, 0, -1, -1);
	size = 1 + free_counters();
	for (unsigned int i = 1; i < size; i++)
		fds[i] = sibling_open(user_attr(distinct_events[i - 1]), 0, -1,
				      fds[0]);
	event_enable(fds[0]);
	group = gain_over(fds[0], WORK);
	check(ran_throughout(group), "a software event leads a full group");
	check_work(1, group.value[1], "whose hardware members count");
	group_close(fds, size);
}

static void orphan(void)
{
	int leader = event_start(user_attr(EV_CYCLES), 0, -1);
	int sibling = sibling_open(user_attr(EV_INSTRUCTIONS), 0, -1, leader);

	check_work(1, gain_over(sibling, WORK).value[0],
		   "a sibling joins a running group");
	close(leader);
	/* The core puts the orphan back when the task is next scheduled in. */
	sleep_ms(1);
	check_work(1, gain_over(sibling, WORK).value[0],
		   "and counts on when its leader is closed");
	close(sibling);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "together", together },
		{ "all_or_nothing", all_or_nothing },
		{ "software_sibling", software_sibling },
		{ "software_leader", software_leader },
		{ "orphan", orphan },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
