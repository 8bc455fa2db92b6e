// SPDX-License-Identifier: GPL-2.0
/* Groups that change places in one operation of the core share a reading. */
#include <err.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/counting.h"
#include "lib/model.h"
#include "lib/partner.h"

#define ROOT		"/sys/fs/cgroup"
#define BOTH		ROOT "/zenpmu-readings"
#define MINE		BOTH "/mine"
#define THEIRS		BOTH "/theirs"
#define GROUP		6
#define EQUAL_GROUPS	10
#define TRIPS		100
#define TURN		1000000

static pid_t partner;

static void move_to(const char *cgroup, pid_t pid)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/cgroup.procs", cgroup);
	if (!try_write(path, "%d\n", pid))
		err(1, "joining %s", cgroup);
}

static void remove_cgroups(void)
{
	move_to(ROOT, 0);
	rmdir(MINE);
	rmdir(THEIRS);
	rmdir(BOTH);
}

static void make_cgroups(void)
{
	if (mkdir(BOTH, 0755) || mkdir(MINE, 0755) || mkdir(THEIRS, 0755))
		err(1, "making the cgroups");
}

static void enter_cgroups(void)
{
	partner = start_partner(xfork);
	move_to(THEIRS, partner);
	move_to(MINE, 0);
}

static void leave_cgroups(void)
{
	stop_child(partner);
	move_to(ROOT, 0);
}

static void round_trips(void)
{
	for (int i = 0; i < TRIPS; i++)
		round_trip();
}

static uint64_t accesses(void)
{
	return model_tally(MODEL_RDMSR, MODEL_THIS_CPU) +
	       model_tally(MODEL_WRMSR, MODEL_THIS_CPU) +
	       model_tally(MODEL_RDPMC, MODEL_THIS_CPU);
}

/* The fewest, since a third task or the slow check can only add to a trip's. */
static uint64_t accesses_of_a_trip(void)
{
	uint64_t fewest = UINT64_MAX;

	for (int i = 0; i < TRIPS; i++) {
		uint64_t before = accesses(), made;

		round_trip();
		made = accesses() - before;
		fewest = made < fewest ? made : fewest;
	}
	return fewest;
}

static int open_in(const char *cgroup, struct perf_event_attr attr, int leader)
{
	int directory = open(cgroup, O_RDONLY);
	int fd = event_try_open(&attr, directory, 0, leader, PERF_FLAG_PID_CGROUP);

	if (fd < 0)
		err(1, "opening an event of %s", cgroup);
	close(directory);
	return fd;
}

/* It counts kernel mode too, and so the switches themselves. */
static void open_group_in(const char *cgroup, int *fds, unsigned int size)
{
	struct perf_event_attr attr = counting_attr("zenpmu", 0);

	attr.disabled = 0;
	attr.read_format |= PERF_FORMAT_GROUP;
	for (unsigned int i = 0; i < size; i++) {
		attr.config = distinct_events[i];
		fds[i] = open_in(cgroup, attr, i ? fds[0] : -1);
	}
}

static void cgroup_switch(void)
{
	int mine[GROUP], theirs[GROUP];

	open_group_in(MINE, mine, GROUP);
	open_group_in(THEIRS, theirs, GROUP);
	enter_cgroups();
	check_eq(2 * GROUP, accesses_of_a_trip(),
		 "a switch between two cgroups reads each counter once");
	leave_cgroups();
	group_close(mine, GROUP);
	group_close(theirs, GROUP);
}

static void equal_groups(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fds[EQUAL_GROUPS][2];

	partner = start_partner(xfork);
	for (int i = 0; i < EQUAL_GROUPS; i++)
		event_enable(group_open(&attr, 0, -1, fds[i], 2));
	check_eq(2 * 2, accesses_of_a_trip(),
		 "ten equal groups of two take two readings out, and two in");
	stop_child(partner);
	for (int i = 0; i < EQUAL_GROUPS; i++)
		group_close(fds[i], 2);
}

static void parts(void)
{
	int mine[GROUP], theirs[GROUP], both[GROUP];
	struct reading first, second, whole;
	unsigned int exact = 0;

	open_group_in(MINE, mine, GROUP);
	open_group_in(THEIRS, theirs, GROUP);
	open_group_in(BOTH, both, GROUP);
	enter_cgroups();
	round_trips();
	leave_cgroups();

	first = event_read(mine[0]);
	second = event_read(theirs[0]);
	whole = event_read(both[0]);
	for (int i = 0; i < GROUP; i++)
		exact += first.value[i] && second.value[i] &&
			 first.value[i] + second.value[i] == whole.value[i];
	check_eq(GROUP, exact, "two cgroups' counts add up to their parent's");
	group_close(mine, GROUP);
	group_close(theirs, GROUP);
	group_close(both, GROUP);
}

static uint64_t retired(void)
{
	return model_tally(MODEL_USER, MODEL_THIS_CPU) +
	       model_tally(MODEL_KERNEL, MODEL_THIS_CPU);
}

/* The core takes a CPU's own events off and on at a cgroup switch too. */
static void no_gap(void)
{
	int cpu = event_start(counting_attr("zenpmu", EV_INSTRUCTIONS), -1, 0);
	uint64_t most, least, count;
	int mine;

	open_group_in(MINE, &mine, 1);
	enter_cgroups();
	most = retired();
	count = event_count(cpu);
	least = retired();
	round_trips();
	least = retired() - least;
	count = event_count(cpu) - count;
	most = retired() - most;
	check_range(least, most, count, "no instruction of a switch goes uncounted");
	leave_cgroups();
	close(mine);
	close(cpu);
}

/* Its member stops by itself, after the reading that the other event has taken. */
static void software_leader(void)
{
	struct perf_event_attr attr = counting_attr("software", PERF_COUNT_SW_DUMMY);
	int plain, leader, member;
	uint64_t most, count;

	open_group_in(BOTH, &plain, 1);
	attr.disabled = 0;
	leader = open_in(BOTH, attr, -1);
	attr = counting_attr("zenpmu", EV_INSTRUCTIONS);
	attr.disabled = 0;
	member = open_in(BOTH, attr, leader);
	enter_cgroups();
	most = retired();
	count = event_count(member);
	round_trips();
	count = event_count(member) - count;
	most = retired() - most;
	check_range(most / 2, most, count,
		    "a software event's group counts no instruction twice");
	leave_cgroups();
	close(member);
	close(leader);
	close(plain);
}

/* The partner's reading has only the first of our counters. */
static void wider_group(void)
{
	int mine[BRANCHES + 1], theirs;
	struct reading group;

	open_group_in(MINE, mine, ARRAY_SIZE(mine));
	open_group_in(THEIRS, &theirs, 1);
	enter_cgroups();
	round_trips();
	leave_cgroups();
	group = event_read(mine[0]);
	check_within(model_events(EV_BRANCHES, group.value[0]),
		     group.value[BRANCHES], 1,
		     "a group that shares one counter still starts together");
	group_close(mine, ARRAY_SIZE(mine));
	close(theirs);
}

/* A reading that outlived its operation would start and stop this event. */
static void check_fresh_readings(const char *cause)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);

	event_disable(fd);
	spin(TURN);
	event_enable(fd);
	spin(TURN);
	event_disable(fd);
	check_within(TURN, event_count(fd), 2, "counts are right after %s", cause);
	close(fd);
}

/*
 * In each of the next three, a cgroup switch disables the last cgroup event. The
 * core then leaves out pmu_enable, and takes the PMU for disabled ever after.
 */
static void lose_pinned_event(unsigned int rivals, bool exclusive,
			      const char *cause)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int fds[GROUP], loser;

	attr.pinned = 1;
	attr.disabled = 0;
	group_open(&attr, -1, 0, fds, rivals);
	attr.exclude_kernel = 0;
	attr.exclusive = exclusive;
	loser = open_in(MINE, attr, -1);
	move_to(MINE, 0);
	check(event_in_error(loser), "a switch ends in %s", cause);
	check_fresh_readings(cause);
	close(loser);
	group_close(fds, rivals);
}

static void no_room(void)
{
	lose_pinned_event(GROUP, false, "a pinned event's finding no counter");
}

static void not_alone(void)
{
	lose_pinned_event(1, true, "an exclusive event's finding company");
}

/*
 * Its NMI is lost, so the overflow is delivered as the switch stops it. Some
 * kernels warn if that leaves no cgroup event of any PMU, so one stays.
 */
static void at_limit(void)
{
	struct perf_event_attr attr =
		sampling_attr("zenpmu", EV_INSTRUCTIONS, TURN);
	int fd, staying;
	uint64_t before;

	staying = open_in(MINE, counting_attr("software", PERF_COUNT_SW_DUMMY), -1);
	event_enable(staying);
	attr.exclude_kernel = 1;
	fd = open_in(MINE, attr, -1);
	event_ioctl(fd, PERF_EVENT_IOC_REFRESH, 1);
	enter_cgroups();
	model_set(MODEL_LOSE_NEXT, 1);
	spin(TURN);
	round_trip();

	before = event_count(fd);
	spin(TURN);
	check_eq(before, event_count(fd), "a switch ends in a sampler's limit");
	check_fresh_readings("a sampler's limit");
	leave_cgroups();
	close(fd);
	close(staying);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "cgroup_switch", cgroup_switch },
		{ "equal_groups", equal_groups },
		{ "parts", parts },
		{ "no_gap", no_gap },
		{ "software_leader", software_leader },
		{ "wider_group", wider_group },
		{ "no_room", no_room },
		{ "not_alone", not_alone },
		{ "at_limit", at_limit },
	};

	pin_to_cpu(0);
	make_cgroups();
	atexit(remove_cgroups);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
