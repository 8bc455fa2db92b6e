// SPDX-License-Identifier: GPL-2.0
/* What becomes of a period that is interrupted or changed. */
#include <stdlib.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define TURNS		200
#define TURN_PERIODS	0.13
/* Makes a period long beside the start and the exit of a process. */
#define JOB_SCALE	16

static void across_switches(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	event_enable(sampler.fd);
	for (int turn = 0; turn < TURNS; turn++) {
		spin_periods(TURN_PERIODS);
		usleep(100);
	}
	event_disable(sampler.fd);
	check_sample_per_period(&sampler, "a period outlasts task switches");
	sampler_close(&sampler);
}

static void across_migrations(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	event_enable(sampler.fd);
	for (int turn = 1; turn <= TURNS / 4; turn++) {
		spin_periods(TURN_PERIODS);
		pin_to_cpu(turn % 2);
	}
	event_disable(sampler.fd);
	pin_to_cpu(0);
	check_sample_per_period(&sampler, "a period outlasts migrations");
	sampler_close(&sampler);
}

static void across_pauses(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	for (int turn = 0; turn < TURNS; turn++)
		sampler_run(&sampler, TURN_PERIODS);
	check_sample_per_period(&sampler, "a period outlasts being disabled");
	sampler_close(&sampler);
}

static void across_evictions(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler, rival;
	struct reading reading;

	/* Several slices long. */
	attr.sample_period *= 300;
	sampler = sampler_on_self(&attr);
	attr.sample_period = ENDLESS_PERIOD;
	rival = sampler_open(&attr, 0, -1, free_counters(), 0);

	event_enable(rival.fd);
	sampler_run(&sampler, 3000);
	reading = event_read(sampler.fd);
	check_range(25, 75, 100 * reading.running / reading.enabled,
		    "a full-size group evicts the sampler half of the time");
	check_sample_per_period(&sampler, "a period outlasts evictions");
	sampler_close(&rival);
	sampler_close(&sampler);
}

static void short_job(void)
{
	spin_periods(0.6 * JOB_SCALE);
}

static void long_job(void)
{
	spin_periods(250 * JOB_SCALE);
}

/* Like a build: 150 short jobs, and then a long one. */
static void short_jobs(void)
{
	struct perf_event_attr attr = usual_attr();
	uint64_t short_weight = 0;
	struct sampler sampler;
	struct record sample;
	uint32_t last;

	attr.sample_period *= JOB_SCALE;
	attr.inherit = 1;
	sampler = sampler_open(&attr, 0, 0, 1, ROOMY_PAGES);
	event_enable(sampler.fd);
	for (int i = 0; i < 150; i++)
		run_child(short_job);
	last = start_child(long_job);
	wait_child(last);
	event_disable(sampler.fd);

	while (sampler_next(&sampler, &sample))
		if (sample.pid != last && sample.pid != (uint32_t)getpid())
			short_weight += sample.period;
	check_within(event_count(sampler.fd), sampler.seen.period, 1,
		     "the samples cover the count of all the jobs");
	check_range(245, 285, 1000 * short_weight / (sampler.seen.period ?: 1),
		    "the short jobs have their 26.5%% within 2 points");
	sampler_close(&sampler);
}

/* Ten and a half periods of @period, starting at the ioctl. */
static void check_new_period(struct sampler *sampler, uint64_t period,
			     const char *how)
{
	uint64_t start, samples = 0, wrong = 0, mistimed = 0;
	struct record sample;

	event_ioctl(sampler->fd, PERF_EVENT_IOC_PERIOD, (unsigned long)&period);
	start = event_count(sampler->fd);
	sampler_collect(sampler);
	spin(period * 21 / 2);

	while (samples < 11 && sampler_next(sampler, &sample)) {
		int64_t counted = sample.read.value[0] - start;

		wrong += sample.period != period;
		samples++;
		mistimed += llabs(counted - (int64_t)(samples * period)) >
			    (int64_t)period / 8;
	}
	check_eq(10, samples, "a %s period acts at once", how);
	check_eq(0, wrong, "the samples state the %s period", how);
	check_eq(0, mistimed, "and are that far apart");
}

static void changes(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;

	attr.sample_period = ENDLESS_PERIOD;
	attr.sample_type |= PERF_SAMPLE_READ;
	sampler = sampler_on_self(&attr);
	event_enable(sampler.fd);
	spin_periods(3.3);
	check_new_period(&sampler, usual_period(), "shorter");
	check_new_period(&sampler, 5 * usual_period(), "longer");
	sampler_close(&sampler);
}

static void resets(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = sampler_on_self(&attr);

	event_enable(sampler.fd);
	spin_periods(20.7);
	event_ioctl(sampler.fd, PERF_EVENT_IOC_RESET, 0);
	spin_periods(10.7);
	event_disable(sampler.fd);

	check_within(10.7 * usual_period(), event_count(sampler.fd), 1,
		     "a reset restarts the count");
	check_eq(31, sampler_collect(&sampler), "but not the running period");
	check_eq(31 * usual_period(), sampler.seen.period,
		 "the samples keep their period");
	sampler_close(&sampler);
}

/* Zen adds up to 64 of these a cycle, which takes a pair of counters. */
static void on_pair(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler, neighbour;

	neighbour = sampler_on_self(&attr);
	attr.config = EV_ALL_FLOPS;
	attr.sample_period *= 32;
	sampler = sampler_on_self(&attr);

	event_enable(neighbour.fd);
	event_enable(sampler.fd);
	for (int turn = 0; turn < 20; turn++) {
		spin_periods(20.3);
		usleep(100);
	}
	event_disable(neighbour.fd);
	/* No task switch and no other NMI delivers these: they need their own. */
	spin_periods(400);
	event_disable(sampler.fd);
	check_sample_per_period(&sampler, "a pair gives a sample a period");
	check_periods_add_up(&sampler, "its periods add up to its count");
	check_sample_per_period(&neighbour, "its neighbour is undisturbed");
	sampler_close(&neighbour);
	sampler_close(&sampler);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "switches", across_switches },
		{ "migrations", across_migrations },
		{ "pauses", across_pauses },
		{ "evictions", across_evictions },
		{ "short_jobs", short_jobs },
		{ "changes", changes },
		{ "resets", resets },
		{ "pair", on_pair },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
