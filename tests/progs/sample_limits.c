// SPDX-License-Identifier: GPL-2.0
/* The driver's limits on the sample rate and on the time spent in NMIs. */
#include <sys/param.h>

#include "lib/check.h"
#include "lib/host.h"
#include "lib/model.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define LEAST_WORK	50000000
/* So many that those of the first burst are well within the tolerance. */
#define LEAST_SAMPLES	200
#define PAGES		2048

static uint64_t rate_limit(void)
{
	return read_number(PARAMETERS, "max_sample_rate");
}

/* In instructions, which are the rig's nanoseconds. */
static uint64_t work_size(void)
{
	return MAX(LEAST_WORK, LEAST_SAMPLES * NSEC_PER_SEC / rate_limit());
}

static uint64_t retired(void)
{
	return model_tally(MODEL_USER, MODEL_THIS_CPU) +
	       model_tally(MODEL_KERNEL, MODEL_THIS_CPU);
}

/*
 * The rig's time is a count of instructions, so these figures repeat. Returns
 * the nanoseconds that the work took.
 */
static uint64_t check_slowdown(struct sampler *sampler, const char *name)
{
	uint64_t work = work_size(), start = now_ns(), instructions = retired();

	event_enable(sampler->fd);
	spin(work);
	event_disable(sampler->fd);
	check_range(100, 149 + 3 * KERNEL_PERCENT,
		    100 * (retired() - instructions) / work,
		    "%s slows the task by less than half", name);
	return now_ns() - start;
}

/* Returns the samples a second. */
static uint64_t check_throttled(struct sampler *sampler)
{
	uint64_t elapsed = check_slowdown(sampler, "a tiny period");

	sampler_collect(sampler);
	check_range(1, INT64_MAX, sampler_books(sampler, "throttled"),
		    "the books show the throttling");
	check_within(work_size(), event_count(sampler->fd), 1,
		     "the count is right");
	check_eq(event_count(sampler->fd),
		 sampler->seen.period +
		 sampler_books(sampler, "period_unfinished"),
		 "the samples' periods add up to it");
	check_range(work_size() * 0.95, INT64_MAX, sampler->seen.period,
		    "sampling goes on to the end");
	return sampler->seen.samples * NSEC_PER_SEC / elapsed;
}

static void period_of_one(void)
{
	struct perf_event_attr attr = usual_attr();
	uint64_t limit = rate_limit();
	struct sampler sampler;

	attr.sample_period = 1;
	sampler = sampler_open(&attr, 0, -1, 1, PAGES);
	check_range(limit / 2, limit * 1.1, check_throttled(&sampler),
		    "the rate is near the limit of %llu a second",
		    (unsigned long long)limit);
	sampler_close(&sampler);
}

static void costly_samples(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;
	struct record sample;
	uint64_t samples = 0, odd = 0;

	attr.sample_period = 1000;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	sampler = sampler_open(&attr, 0, -1, 1, PAGES);
	check_range(1000, rate_limit() / 2, check_throttled(&sampler),
		    "it is not the rate limit that holds the sampler back");

	sampler_run(&sampler, 50);
	for (; sampler_next(&sampler, &sample); samples++)
		odd += sample.period % attr.sample_period != 0;
	check(samples && !odd,
	      "a longer period is a multiple of the requested one");
	sampler_close(&sampler);
}

/* Counting kernel mode, such an event overflows again inside its own NMI. */
static void feedback(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;

	attr.sample_period = 1;
	attr.exclude_kernel = 0;
	sampler = sampler_open(&attr, -1, 0, 1, PAGES);
	check_slowdown(&sampler, "sampling the NMIs too");
	sampler_collect(&sampler);
	check_within(event_count(sampler.fd), sampler.seen.period, 5,
		     "and the periods still cover the count");
	sampler_close(&sampler);
}

static void below_limits(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler;

	attr.sample_period = 2 * NSEC_PER_SEC / rate_limit();
	sampler = sampler_open(&attr, 0, -1, 1, PAGES);
	sampler_run(&sampler, 300);
	check_sample_per_period(&sampler, "half the limit is honoured in full");
	check_eq(0, sampler_books(&sampler, "throttled"), "and not throttled");
	sampler_close(&sampler);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "period_of_one", period_of_one },
		{ "costly_samples", costly_samples },
		{ "feedback", feedback },
		{ "below_limits", below_limits },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
