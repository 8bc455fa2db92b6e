// SPDX-License-Identifier: GPL-2.0
/* Equal events share a counter, and none of them can tell. */
#include <unistd.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"

#define USERS		5
#define EQUAL_MEMBERS	10

/* Odd users watch this task, and even ones its CPU. */
static void five_users(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	unsigned int whole = 0, right = 0;
	int fds[USERS][2];

	for (int i = 0; i < USERS; i++)
		event_enable(group_open(&attr, i % 2 ? 0 : -1, 0, fds[i], 2));
	work();
	for (int i = 0; i < USERS; i++) {
		struct reading group = event_read(fds[i][0]);

		whole += ran_throughout(group) && group.value[1];
		right += group.value[0] >= WORK && group.value[0] < 1.5 * WORK;
	}
	check_eq(USERS, whole,
		 "five users of cycles and instructions all run all the time");
	check_eq(USERS, right, "and each counts the work once");
	for (int i = 0; i < USERS; i++)
		group_close(fds[i], 2);
}

static void one_group(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fds[EQUAL_MEMBERS];

	group_open(&attr, 0, -1, fds, 1);
	for (int i = 1; i < EQUAL_MEMBERS; i++)
		fds[i] = sibling_open(attr, 0, -1, fds[0]);
	event_enable(fds[0]);
	check_work(1, gain_over(fds[0], WORK).value[EQUAL_MEMBERS - 1],
		   "a group may have more equal members than counters");
	group_close(fds, EQUAL_MEMBERS);
}

static uint64_t counter_of(int fd)
{
	return group_field(event_id(fd), "counters");
}

static void who_shares(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fds[4];

	fds[0] = event_start(attr, -1, 0);
	attr.pinned = 1;
	attr.exclude_hv = 1;
	fds[1] = event_start(attr, -1, 0);
	check_eq(counter_of(fds[0]), counter_of(fds[1]),
		 "events with one control value hold one counter");
	attr.sample_period = WORK;
	fds[2] = event_start(attr, -1, 0);
	check(counter_of(fds[0]) != counter_of(fds[2]),
	      "a sampling event has its own");
	fds[3] = event_start(counting_attr("zenpmu", EV_INSTRUCTIONS), -1, 0);
	check(counter_of(fds[0]) != counter_of(fds[3]),
	      "and so has one with another filter");
	group_close(fds, ARRAY_SIZE(fds));
}

static void reset_other(int fd)
{
	event_ioctl(fd, PERF_EVENT_IOC_RESET, 0);
}

static void close_other(int fd)
{
	close(fd);
}

/* One unit of work, the other user's @action, then one more. */
static void check_unmoved(struct perf_event_attr other, void (*action)(int),
			  const char *name)
{
	int mine = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	int theirs = event_open(&other, -1, 0, -1);

	if (action != event_enable)
		event_enable(theirs);
	work();
	action(theirs);
	work();
	check_work(2, event_count(mine), name);
	if (action != close_other)
		close(theirs);
	close(mine);
}

static void bystander(void)
{
	struct perf_event_attr other = user_attr(EV_INSTRUCTIONS);

	check_unmoved(other, reset_other, "another's reset does not show");
	check_unmoved(other, event_disable, "another's stop does not show");
	check_unmoved(other, event_enable, "another's start does not show");
	check_unmoved(other, close_other, "another's close does not show");
	other.sample_period = WORK / 10;
	check_unmoved(other, event_enable, "another's sampling does not show");
	other.sample_period = 0;
	other.exclude_kernel = 0;
	other.exclude_user = 1;
	check_unmoved(other, event_enable, "another's filter does not show");
}

/* The CPU's event keeps the counter running through all of this. */
static void late_start(void)
{
	int keeper = event_start(user_attr(EV_INSTRUCTIONS), -1, 0), mine;

	work();
	mine = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);
	work();
	check_work(1, event_count(mine), "a latecomer starts from zero");
	run_child(work);
	check_work(1, event_count(mine), "it sees nothing of another task");
	event_disable(mine);
	work();
	event_enable(mine);
	check_work(1, event_count(mine), "nor of the time that it was off");
	close(mine);
	close(keeper);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "five_users", five_users },
		{ "one_group", one_group },
		{ "who_shares", who_shares },
		{ "bystander", bystander },
		{ "late_start", late_start },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
