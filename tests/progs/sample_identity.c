// SPDX-License-Identifier: GPL-2.0
/* Samples name tasks and tell the time in the terms of whoever opened them. */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/child.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define PERIODS 200
/* Holds about half of them, so that the others have to wait in the backlog. */
#define PAGES	2

static struct sampler open_small(struct perf_event_attr *attr, pid_t pid)
{
	struct sampler sampler;

	/* Without a weight, no sample is merged into another. */
	attr->sample_type &= ~PERF_SAMPLE_PERIOD;
	sampler = sampler_open(attr, pid, 0, 1, PAGES);
	sampler_prime(&sampler);
	return sampler;
}

/* The next sample, as long as the count says that one is to come. */
static bool await_sample(struct sampler *sampler, struct record *sample)
{
	if (sampler->seen.samples == overflows_of(sampler->fd))
		return false;
	return wait_until(2000, sampler_next(sampler, sample));
}

static void check_some_waited(struct sampler *sampler)
{
	check_range(1, sampler->seen.samples - 1,
		    sampler_books(sampler, "replayed"),
		    "some samples came at once, and some from the backlog");
}

/* Runs as process 1 of a new namespace, and samples its child, process 2. */
static void sample_in_namespace(void)
{
	struct perf_event_attr attr = usual_attr();
	struct sampler sampler = open_small(&attr, -1);
	uint64_t of_child = 0, unknown = 0;
	struct record sample;
	pid_t child = xfork();

	if (!child) {
		sampler_run(&sampler, PERIODS);
		_exit(0);
	}
	wait_child(child);

	while (await_sample(&sampler, &sample)) {
		of_child += sample.pid == 2 && sample.tid == 2;
		unknown += sample.pid > 2 || sample.tid > 2;
	}
	check_range(PERIODS - 1, PERIODS + 1, of_child,
		    "samples carry the pid that the namespace sees");
	check_eq(0, unknown, "none carries a pid from outside");
	check_some_waited(&sampler);
}

static void pid_namespace(void)
{
	pid_t init;

	if (unshare(CLONE_NEWPID))
		err(1, "making a pid namespace");
	init = xfork();
	if (!init) {
		sample_in_namespace();
		exit(check_status());
	}
	exit(wait_child(init));
}

/* Each step of one period has to contain the time of its sample. */
static void own_clock(void)
{
	struct perf_event_attr attr = usual_attr();
	uint64_t step[PERIODS + 1], in_step = 0;
	struct sampler sampler;
	struct record sample;

	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	sampler = open_small(&attr, 0);
	event_enable(sampler.fd);
	spin_periods(0.2);
	for (int i = 0; i <= PERIODS; i++) {
		step[i] = now_ns();
		spin_periods(i < PERIODS);
	}
	event_disable(sampler.fd);

	for (int i = 0; i < PERIODS && await_sample(&sampler, &sample); i++)
		in_step += sample.time >= step[i] && sample.time <= step[i + 1];
	check_eq(PERIODS, in_step, "each sample has its CLOCK_MONOTONIC time");
	check_some_waited(&sampler);
	sampler_close(&sampler);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "own_clock", own_clock },
		{ "pid_namespace", pid_namespace },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
