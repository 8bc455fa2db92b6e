// SPDX-License-Identifier: GPL-2.0
/* Event 0x003 takes an even counter and the odd one after it. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/counting.h"
#include "lib/model.h"

/* Add, multiply, divide and FMA: no two can share a pair. */
#define FLOPS(n) (EV_FLOPS | 0x100 << (n))

static int fds[GROUP_MAX];

/* Without its odd counter the model, like the hardware, counts too few. */
static bool all_count_truly(unsigned int size)
{
	while (size--)
		if (!counts_truly(fds[size], WORK))
			return false;
	return true;
}

static void add_member(unsigned int place, uint64_t config)
{
	int leader = place ? fds[0] : -1;

	fds[place] = sibling_open(user_attr(config), 0, -1, leader);
}

static void open_pairs(unsigned int pairs)
{
	for (unsigned int i = 0; i < pairs; i++)
		add_member(i, FLOPS(i));
}

static void capacity(void)
{
	unsigned int pairs = free_counters() / 2;

	open_pairs(pairs);
	check(all_count_truly(pairs), "%u pairs count together", pairs);
	group_close(fds, pairs);

	pairs = hardware_counters() / 2;
	open_pairs(pairs);
	check_errno(EINVAL,
		    sibling_try_open(user_attr(FLOPS(pairs)), 0, -1, fds[0]),
		    "a group has no room for %u pairs", pairs + 1);
	check_errno(EINVAL,
		    sibling_try_open(user_attr(EV_CYCLES), 0, -1, fds[0]),
		    "nor for one event beside %u", pairs);
	group_close(fds, pairs);
}

static void mixed(void)
{
	unsigned int size = free_counters() - 1;

	for (unsigned int i = 0; i < size; i++)
		add_member(i, i == 1 ? FLOPS(0) : distinct_events[i]);
	check(all_count_truly(size), "a pair fits among single events");
	group_close(fds, size);
}

static void start_singles(unsigned int size, uint64_t period)
{
	for (unsigned int i = 0; i < size; i++) {
		struct perf_event_attr attr = user_attr(distinct_events[i]);

		attr.sample_period = period;
		fds[i] = event_start(attr, -1, 0);
	}
}

static bool counted_since_start(int fd, uint64_t instructions)
{
	int64_t expected = model_events(event_attr(fd)->config, instructions);

	return llabs((int64_t)event_count(fd) - expected) < expected / 100;
}

/* Taken in order, the two counters that come free are not a pair. */
static void check_gaps(uint64_t period, const char *users)
{
	uint64_t start = model_tally(MODEL_USER, 0), retired;
	unsigned int size = free_counters();
	bool unmoved = true;
	int pair;

	start_singles(size, period);
	work();
	close(fds[0]);
	close(fds[2]);
	fds[2] = fds[1];
	pair = event_start(user_attr(FLOPS(0)), -1, 0);
	check(counts_truly(pair, WORK), "gaps between %s make a pair", users);

	retired = model_tally(MODEL_USER, 0) - start;
	for (unsigned int i = 2; i < size; i++)
		unmoved &= counted_since_start(fds[i], retired);
	check(unmoved, "and those %s keep their counts", users);
	close(pair);
	group_close(fds + 2, size - 2);
}

static void free_apart(void)
{
	check_gaps(0, "counting events");
	check_gaps(WORK, "sampling events");
}

/* A write to an odd counter keeps only 16 bits while it is set to merge. */
static void check_next_users(uint64_t period, const char *users)
{
	struct perf_event_attr attr = user_attr(EV_CYCLES);
	/* Without it, the release after the last event would clean up. */
	int keeper = event_open(&attr, -1, 0, -1);
	unsigned int size = free_counters();
	bool no_jump = true;

	open_pairs(size / 2);
	work();
	group_close(fds, size / 2);
	start_singles(size, period);
	check(all_count_truly(size), "%s count truly after pairs", users);
	for (unsigned int i = 0; i < size; i++)
		no_jump &= event_count(fds[i]) < 100 * WORK;
	check(no_jump, "%s start from zero after pairs", users);
	group_close(fds, size);
	close(keeper);
}

static void next_users(void)
{
	check_next_users(0, "counting events");
	check_next_users(WORK, "sampling events");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "capacity", capacity },
		{ "mixed", mixed },
		{ "free_apart", free_apart },
		{ "next_users", next_users },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
