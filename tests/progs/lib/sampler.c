// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>

#include "books.h"
#include "check.h"
#include "counting.h"
#include "sampler.h"
#include "work.h"

uint64_t usual_period(void)
{
	static uint64_t period;

	if (!period)
		period = DEFAULT_PERIOD * (!getenv("ZENPMU_RIG") ? 32 :
					   getenv("ZENPMU_PARALLEL") ? 8 : 1);
	return period;
}

void spin_periods(double periods)
{
	spin(periods * usual_period());
}

struct perf_event_attr usual_attr(void)
{
	struct perf_event_attr attr;

	attr = sampling_attr(tested_pmu(), EV_INSTRUCTIONS, usual_period());
	attr.exclude_kernel = 1;
	return attr;
}

struct sampler sampler_open(const struct perf_event_attr *attr, pid_t pid,
			    int cpu, unsigned int members, unsigned int pages)
{
	struct sampler sampler = { .members = members };

	if (members > 1)
		group_open(attr, pid, cpu, sampler.fds, members);
	else
		sampler.fds[0] = event_open(attr, pid, cpu, -1);
	sampler.fd = sampler.fds[0];
	sampler.id = event_id(sampler.fd);
	if (pages)
		sampler.ring = ring_map(sampler.fd, pages);
	return sampler;
}

struct sampler sampler_on_self(const struct perf_event_attr *attr)
{
	return sampler_open(attr, 0, -1, 1, ROOMY_PAGES);
}

struct sampler sampler_fill_cpu(const struct perf_event_attr *attr, int cpu)
{
	return sampler_open(attr, -1, cpu, free_counters(), ROOMY_PAGES);
}

void sampler_close(struct sampler *sampler)
{
	if (sampler->ring)
		ring_unmap(sampler->ring);
	group_close(sampler->fds, sampler->members);
}

void sampler_run(struct sampler *sampler, double periods)
{
	event_enable(sampler->fd);
	spin_periods(periods);
	event_disable(sampler->fd);
}

bool sampler_next(struct sampler *sampler, struct record *record)
{
	while (ring_next(sampler->ring, record)) {
		ring_tally(&sampler->seen, record);
		if (record->type == PERF_RECORD_SAMPLE)
			return true;
	}
	return false;
}

uint64_t sampler_collect(struct sampler *sampler)
{
	ring_drain(sampler->ring, &sampler->seen);
	return sampler->seen.samples;
}

void sampler_await_ring(const struct sampler *sampler, const struct ring *ring)
{
	/* A worker finds it, soon after the mapping or the first overflow. */
	if (!wait_until(20000, sampler_books(sampler, "ring_bytes") == ring->size))
		errx(1, "the driver does not find the ring");
}

void sampler_prime(struct sampler *sampler)
{
	uint64_t period = event_attr(sampler->fd)->sample_period;

	/* The driver learns of a borrowed event's ring only at an overflow. */
	sampler_run(sampler, 1.1 * period / usual_period());
	sampler_await_ring(sampler, sampler->ring);
	sampler_collect(sampler);
}

void sampler_pause_drain(const struct sampler *sampler)
{
	sampler_await_ring(sampler, sampler->ring);
	knob_set("pause_drain", sampler->id, 1);
}

uint64_t sampler_books(const struct sampler *sampler, const char *key)
{
	return event_field(sampler->id, key);
}

/* Without a whole period, the checks below would hold for a dead counter. */
static int64_t periods_counted(const struct sampler *sampler)
{
	return (int64_t)overflows_of(sampler->fd) ?: -1;
}

bool check_sample_per_period(struct sampler *sampler, const char *name)
{
	return check_eq(periods_counted(sampler), sampler_collect(sampler),
			"%s", name);
}

uint64_t sampler_held_back(const struct sampler *sampler)
{
	uint64_t period = event_attr(sampler->fd)->sample_period;

	if (!getenv("ZENPMU_PARALLEL") || !sampler_books(sampler, "throttled"))
		return 0;
	return sampler_books(sampler, "period_unfinished") / period * period;
}

bool check_periods_add_up(struct sampler *sampler, const char *name)
{
	int64_t period = event_attr(sampler->fd)->sample_period;

	sampler_collect(sampler);
	return check_eq(periods_counted(sampler) * period,
			sampler->seen.period + sampler_held_back(sampler), "%s", name);
}
