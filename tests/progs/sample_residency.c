// SPDX-License-Identifier: GPL-2.0
/*
 * A sampling group on CPU 0 is closed, disabled or rolled back at a moment
 * that the test knobs choose. Nothing here depends on the machine's speed.
 */
#include <err.h>
#include <string.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/sampler.h"
#include "lib/work.h"

/* Enough for several rotations. */
#define WATCH_MS	40
/* format/steady */

/* Slow enough that a ring holds WATCH_MS of it. */
static struct sampler start_full_group(uint64_t config)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler group;

	attr.config = config;
	attr.sample_period *= 16;
	group = sampler_fill_cpu(&attr, 0);
	event_enable(group.fd);
	return group;
}

static uint64_t time_running_under_load(const struct sampler *group)
{
	uint64_t before = event_read(group->fd).running;

	spin_ms(WATCH_MS);
	return event_read(group->fd).running - before;
}

static void check_successor(void)
{
	struct sampler group = start_full_group(EV_INSTRUCTIONS);
	struct reading reading;

	spin_periods(100);
	event_disable(group.fd);
	reading = event_read(group.fd);
	check_eq(reading.enabled, reading.running,
		 "a new full-size group is resident at once");
	check_periods_add_up(&group, "and samples");
	sampler_close(&group);
	check(live_settles(), "everything is released");
}

static void close_resident(void)
{
	struct sampler group = start_full_group(EV_INSTRUCTIONS), rival;

	knob_set("hold_resident", group.id, 1);
	rival = start_full_group(EV_CYCLES);
	check(knob_wait("hold_resident", group.id, 1), "the hold takes effect");
	check_eq(0, time_running_under_load(&rival), "a rival cannot evict it");
	check(group_has(group.id, "state=resident"), "the books say resident");
	sampler_close(&rival);
	sampler_close(&group);
	check_successor();
}

static struct sampler evicted_group(void)
{
	struct sampler group = start_full_group(EV_INSTRUCTIONS);

	spin_periods(40);
	knob_set("hold_evicted", group.id, 1);
	check(knob_wait("hold_evicted", group.id, 1), "the hold takes effect");
	check_eq(0, time_running_under_load(&group), "the group stays off");
	check(group_has(group.id, "state=evicted"), "the books say evicted");
	return group;
}

static void close_evicted(void)
{
	struct sampler group = evicted_group();

	sampler_close(&group);
	check_successor();
}

static void disable_evicted(void)
{
	struct sampler group = evicted_group(), passer;
	struct reading frozen, later;
	uint64_t samples;

	event_disable(group.fd);
	frozen = event_read(group.fd);
	samples = sampler_collect(&group);
	check(frozen.value[0] && frozen.running &&
	      frozen.running < frozen.enabled, "its times show the eviction");

	/* Each of these has the core look for groups to put on the CPU. */
	knob_set("hold_evicted", group.id, 0);
	passer = start_full_group(EV_CYCLES);
	sampler_close(&passer);
	spin_ms(WATCH_MS);

	later = event_read(group.fd);
	check(!memcmp(frozen.value, later.value, sizeof(later.value)),
	      "once it is disabled, its values freeze");
	check(frozen.enabled == later.enabled &&
	      frozen.running == later.running, "and its times");
	check_eq(samples, sampler_collect(&group), "it takes no more samples");
	check(group_has(group.id, "state=off") &&
	      group_has(group.id, "counters=-"), "it never comes back");
	sampler_close(&group);
}

/* The members that have counted anything. */
static unsigned int members_counting(const struct sampler *group)
{
	struct reading reading = event_read(group->fd);
	unsigned int counting = 0;

	for (unsigned int i = 0; i < reading.nr; i++)
		counting += reading.value[i] != 0;
	return counting;
}

static bool pinned_group_fits(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler group;
	bool fits;

	attr.pinned = 1;
	/* Or its members could share any counters that were left behind. */
	attr.exclude_kernel = 0;
	group = sampler_fill_cpu(&attr, 0);
	event_enable(group.fd);
	fits = group_has(group.id, "state=resident");
	sampler_close(&group);
	return fits;
}

static void rollback(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler group = sampler_fill_cpu(&attr, 0);

	knob_set("fail_start_after", group.id, group.members - 1);
	event_enable(group.fd);
	check(knob_wait("fail_start_after", group.id, 1),
	      "the last member fails");
	spin_ms(WATCH_MS);
	check_eq(0, members_counting(&group), "no member counts");
	check_eq(0, sampler_collect(&group), "the leader takes no sample");
	check(wait_until(5000, group_has(group.id, "counters=-")) &&
	      pinned_group_fits(), "no member keeps a counter");

	knob_set("fail_start_after", group.id, 0);
	check(wait_until(5000, group_has(group.id, "state=resident")),
	      "the group runs once the fault is lifted");
	spin_periods(100);
	event_disable(group.fd);
	check_eq(group.members, members_counting(&group), "all members count");
	check_periods_add_up(&group, "the leader samples");
	sampler_close(&group);
	check(live_settles(), "everything is released");
}

/*
 * The leader enters the failing start with samples that found no room when it
 * was last disabled. The drain is paused, so only the rollback can emit them.
 */
static void rollback_queued(void)
{
	struct perf_event_attr attr = usual_attr();
	uint64_t queued, before;
	struct sampler group;

	attr.config1 = CONFIG1_STEADY;
	attr.sample_period *= 16;
	group = sampler_open(&attr, -1, 0, 2, 1);
	sampler_pause_drain(&group);
	sampler_run(&group, 16 * 90);
	before = sampler_collect(&group);
	queued = sampler_books(&group, "queued");
	check_range(1, 50, queued, "the leader has samples queued");

	knob_set("fail_start_after", group.id, 1);
	event_enable(group.fd);
	check_eq(queued, sampler_collect(&group) - before,
		 "they are in the ring when the rollback returns");
	check(knob_wait("fail_start_after", group.id, 1), "the sibling failed");
	check_eq(0, sampler_books(&group, "queued") +
		    sampler_books(&group, "dropped"),
		 "none is left or dropped");
	sampler_close(&group);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "close_resident", close_resident },
		{ "close_evicted", close_evicted },
		{ "disable_evicted", disable_evicted },
		{ "rollback", rollback },
		{ "rollback_queued", rollback_queued },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
