// SPDX-License-Identifier: GPL-2.0
/* Counts are 64 bits wide, and counters 48. */
#include <err.h>
#include <unistd.h>

#include "lib/child.h"
#include "lib/counting.h"
#include "lib/model.h"
#include "lib/registers.h"

#define LAP	(1LL << 48)
/* No driver can tell a longer step from a step back. */
#define STEP	(LAP / 4)

static int64_t counter_now(void)
{
	for (unsigned int i = 0; i < hardware_counters(); i++) {
		uint64_t control = read_control(0, i);

		if (control & CTL_ENABLE && (uint8_t)control == EV_INSTRUCTIONS)
			return read_counter(0, i);
	}
	errx(1, "no counter counts instructions");
}

static void check_count(int64_t expected, uint64_t count, const char *name)
{
	check_range(expected - WORK_ERROR, expected + WORK_ERROR, count, "%s",
		    name);
}

/* Bring the counter to half a unit of work below @edge, then work across. */
static void cross(int64_t edge, const char *name)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), -1, 0);
	int64_t distance = (edge - WORK / 2 - counter_now()) & (LAP - 1);

	for (int64_t left = distance; left > 0; left -= STEP) {
		model_jump(left < STEP ? left : STEP, 0);
		event_count(fd);
	}
	work();
	check_count(distance + WORK, event_count(fd), name);
	close(fd);
}

static void edges(void)
{
	cross(LAP / 2, "counting across 2^47 makes no jump");
	cross(LAP, "counting across 2^48 makes no jump");
}

/* A sampler leaves a pair's upper bits all set, for the next user. */
static void pair_edge(void)
{
	struct perf_event_attr attr = user_attr(EV_ALL_FLOPS);
	int keeper = event_open(&attr, -1, 0, -1), fd;
	int64_t flops = model_events(attr.config, WORK);

	attr.sample_period = flops / 2;
	close(event_start(attr, -1, 0));
	attr.sample_period = 0;
	fd = event_start(attr, -1, 0);
	if (read_counter(0, 0) < (uint64_t)-flops)
		errx(1, "the pair is not about to wrap");
	work();
	check_within(flops, event_count(fd), 1,
		     "a pair counts across 2^64 with no jump");
	close(fd);
	close(keeper);
}

static uint64_t counter_reads(void)
{
	return model_tally(MODEL_RDPMC, 0);
}

/* The event belongs to the CPU, so that no task switch reads it either. */
static void unread_laps(void)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), -1, 0);

	for (int64_t done = 0; done < 2 * LAP; done += STEP) {
		uint64_t reads = counter_reads();

		model_jump(STEP, 0);
		/* Hardware takes a quarter of an hour for such a step. */
		for (int i = 0; i < 30 && counter_reads() == reads; i++)
			sleep_ms(100);
	}
	check_count(2 * LAP, event_count(fd), "laps with no reader all count");
	close(fd);
}

static void jump_three_steps(void)
{
	model_jump(3 * STEP, 0);
}

static void while_away(void)
{
	int fd = event_start(user_attr(EV_INSTRUCTIONS), 0, -1);

	for (int i = 0; i < 2; i++) {
		work();
		run_child(jump_three_steps);
	}
	check_work(2, event_count(fd),
		   "a wrap while the task is switched out does not show");
	close(fd);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "edges", edges },
		{ "pair_edge", pair_edge },
		{ "unread_laps", unread_laps },
		{ "while_away", while_away },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
