// SPDX-License-Identifier: GPL-2.0
/* Who runs, and for how long, when the counters do not go round. */
#include <unistd.h>

#include "lib/counting.h"
#include "lib/model.h"

/* Of WORK: some hundred rotations. A real core is that much faster. */
#define UNITS	(model_present() ? 8 : 200)

static int percent_running(struct reading reading)
{
	return 100.0 * reading.running / reading.enabled;
}

static int64_t scaled(struct reading reading, unsigned int member)
{
	if (!reading.running)
		return 0;
	return 1.0 * reading.value[member] * reading.enabled / reading.running;
}

/* What two rivals gain over the same long loop. */
static void race(int first, int second, struct reading *gain)
{
	struct reading before = event_read(second);

	gain[0] = gain_over(first, UNITS * WORK);
	gain[1] = reading_since(second, &before);
}

static void check_turns(const struct reading *gain, const char *rivals)
{
	check_range(30, 70, percent_running(gain[0]), "%s take turns", rivals);
	check_within(gain[0].enabled, gain[0].running + gain[1].running, 2,
		     "the running times of %s add up", rivals);
}

/* The second group counts kernel mode too, so that it shares no counter. */
static void rotate(pid_t pid, int cpu, const char *rivals)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	unsigned int size = free_counters();
	int first[GROUP_MAX], second[GROUP_MAX];
	struct reading alone, gain[2];

	event_enable(group_open(&attr, pid, cpu, first, size));
	alone = gain_over(first[0], WORK);
	attr.exclude_kernel = 0;
	event_enable(group_open(&attr, pid, cpu, second, size));
	race(first[0], second[0], gain);

	check_turns(gain, rivals);
	check_within(UNITS * WORK, scaled(gain[0], 0), 2,
		     "the first of %s scales to the truth", rivals);
	check_within(UNITS * WORK, scaled(gain[1], 0), 2 + KERNEL_PERCENT,
		     "the second of %s scales to the truth", rivals);
	check_within(UNITS * alone.value[BRANCHES], scaled(gain[0], BRANCHES),
		     2, "a sibling in %s scales to the truth", rivals);
	group_close(second, size);
	check(wait_until(2000, ran_throughout(gain_over(first[0], WORK))),
	      "the survivor of %s runs all the time", rivals);
	group_close(first, size);
}

static void multiplex(void)
{
	rotate(0, -1, "a task's groups");
	rotate(-1, 0, "a CPU's groups");
}

static void exclusive_event(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int plain = event_start(attr, 0, -1), jealous;
	struct reading gain[2];

	attr.exclusive = 1;
	jealous = event_start(attr, 0, -1);
	race(jealous, plain, gain);
	check_turns(gain, "an exclusive event and its equal");
	check_within(UNITS * WORK, scaled(gain[0], 0), 2,
		     "the exclusive event counts only in its turns");
	close(jealous);
	close(plain);
}

static void pinned_beside_flexible(void)
{
	struct perf_event_attr attr = user_attr(EV_INSTRUCTIONS);
	int flexible[ARRAY_SIZE(distinct_events)], pinned;
	struct reading gain[2];

	for (size_t i = 0; i < ARRAY_SIZE(flexible); i++)
		flexible[i] = event_start(counting_attr(tested_pmu(),
							distinct_events[i]),
					  0, -1);
	attr.pinned = 1;
	pinned = event_start(attr, 0, -1);
	race(pinned, flexible[0], gain);
	check_range(1, 95, percent_running(gain[1]), "flexible events rotate");
	check(ran_throughout(gain[0]), "a pinned event beside them does not");
	check_work(UNITS, gain[0].value[0], "and misses nothing");
	close(pinned);
	group_close(flexible, ARRAY_SIZE(flexible));
}

static void too_many_pinned(void)
{
	unsigned int room = free_counters(), running = 0;
	int fds[GROUP_MAX];

	for (unsigned int i = 0; i <= room; i++) {
		struct perf_event_attr attr = user_attr(distinct_events[i]);

		attr.pinned = 1;
		fds[i] = event_start(attr, -1, 0);
	}
	check(event_in_error(fds[room]),
	      "one pinned event too many goes to the error state");
	for (unsigned int i = 0; i < room; i++) {
		struct reading gain = gain_over(fds[i], WORK / 10);

		running += gain.enabled && gain.running == gain.enabled;
	}
	check_eq(room, running, "the others run all the time");

	close(fds[0]);
	event_enable(fds[room]);
	check(!event_in_error(fds[room]) && gain_over(fds[room], WORK).running,
	      "an enable brings it back once there is room");
	group_close(fds + 1, room);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "multiplex", multiplex },
		{ "exclusive_event", exclusive_event },
		{ "pinned_beside_flexible", pinned_beside_flexible },
		{ "too_many_pinned", too_many_pinned },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
