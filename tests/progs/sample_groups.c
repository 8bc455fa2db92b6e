// SPDX-License-Identifier: GPL-2.0
/* What a sampling leader and its counting siblings put into their ring. */
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define PERIODS 300
/* The second member of every group that samples instructions. */
#define CYCLES	1

static void cpu_wide(void)
{
	struct perf_event_attr attr = usual_attr();
	uint64_t own = 0, misfits = 0;
	struct reading reading;
	struct sampler group;
	struct record sample;

	attr.exclude_kernel = 0;
	group = sampler_open(&attr, -1, 0, 2, ROOMY_PAGES);
	sampler_run(&group, PERIODS);

	reading = event_read(group.fd);
	check(reading.nr == 2 && reading.id[0] == group.id &&
	      reading.id[CYCLES] == event_id(group.fds[CYCLES]),
	      "one read gives the leader and the sibling");
	check_range(PERIODS * usual_period(), INT64_MAX, reading.value[0],
		    "the leader counts while it samples");
	check_range(reading.value[0] / 10, INT64_MAX, reading.value[CYCLES],
		    "the sibling counts");

	while (sampler_next(&group, &sample)) {
		own += sample.tid == (uint32_t)gettid();
		misfits += sample.id != group.id || sample.cpu != 0 ||
			   sample.period != usual_period();
	}
	check_sample_per_period(&group, "there is a sample for each period");
	check_eq(0, misfits, "each has the leader's id, CPU and period");
	check_range(PERIODS - 1, INT64_MAX, own, "the load gets its samples");
	check_eq(0, group.seen.out_of_order, "they are in time order");
	sampler_close(&group);
}

static void idle(void)
{
}

static void forks(void)
{
	struct perf_event_attr attr = usual_attr();
	unsigned int early_forks = 0, late_forks = 0;
	struct sampler group;
	struct record record;
	uint32_t early, late;

	attr.task = 1;
	group = sampler_open(&attr, -1, 0, 2, ROOMY_PAGES);
	event_enable(group.fd);
	early = start_child(idle);
	wait_child(early);
	event_disable(group.fd);
	late = start_child(idle);
	wait_child(late);

	while (ring_next(group.ring, &record)) {
		if (record.type != PERF_RECORD_FORK)
			continue;
		early_forks += record.task.pid == early;
		late_forks += record.task.pid == late;
	}
	check_eq(1, early_forks, "a fork is recorded while the group runs");
	check_eq(0, late_forks, "and not after it is disabled");
	sampler_close(&group);
}

static struct sampler open_reading_group(unsigned int pages)
{
	struct perf_event_attr attr = usual_attr();

	attr.sample_type |= PERF_SAMPLE_READ;
	return sampler_open(&attr, 0, -1, 2, pages);
}

static void reads(void)
{
	struct sampler group = open_reading_group(ROOMY_PAGES);
	uint64_t stale = 0, stuck = 0, cycles = 0;
	struct record sample;

	sampler_run(&group, PERIODS);
	while (sampler_next(&group, &sample)) {
		stale += sample.read.value[0] / usual_period() !=
			 group.seen.samples;
		stuck += sample.read.value[CYCLES] <= cycles;
		cycles = sample.read.value[CYCLES];
	}
	check_sample_per_period(&group, "there is a sample for each period");
	check_eq(0, stale, "each holds the leader's count at its overflow");
	check_eq(0, stuck, "and a fresh count of the sibling");
	check_within(event_read(group.fd).value[CYCLES], cycles, 2,
		     "the last is close to the sibling's total");
	sampler_close(&group);
}

/* For a backlog_kb of 0. */
static void full_ring(void)
{
	struct sampler group = open_reading_group(2);
	struct reading reading;
	uint64_t missing;

	sampler_run(&group, PERIODS);
	reading = event_read(group.fd);
	missing = reading.value[0] / usual_period() - sampler_collect(&group);
	check_range(PERIODS / 2, PERIODS - 1, missing, "the ring overflows");
	check_eq(missing, reading.lost[0], "read() reports each lost sample");
	check_eq(missing, sampler_books(&group, "dropped_ring_full"),
		 "the books give the reason for each");
	check_eq(0, sampler_books(&group, "queued") +
		    sampler_books(&group, "replayed") +
		    sampler_books(&group, "merged"),
		 "none is queued or merged");

	sampler_run(&group, 10);
	check_eq(overflows_of(group.fd) - missing,
		 sampler_collect(&group), "with room, nothing more is lost");
	check_eq(group.seen.samples, sampler_books(&group, "emitted"),
		 "emitted is what the ring held");
	sampler_close(&group);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "cpu_wide", cpu_wide },
		{ "forks", forks },
		{ "reads", reads },
		{ "full_ring", full_ring },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
