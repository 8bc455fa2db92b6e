// SPDX-License-Identifier: GPL-2.0
/* Where the promise ends, every missing sample is counted, with its reason. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/stall.h"
#include "lib/work.h"

#define STALL_PERIODS	(4 * RINGFUL)
#define CLOSING_ROUNDS	200

/*
 * @lost has to be all that the count calls for and the reader did not get.
 * With three tasks, the unfinished periods can add up to two whole ones.
 */
static void check_lost_is_missing(const struct stall *stall, uint64_t lost,
				  uint64_t received, const char *pmu)
{
	int64_t missing = overflows_of(stall->sampler.fd) - received;
	int64_t slack = stall->scope == SCOPE_INHERITED ? 2 : 0;

	check_range(MAX(missing - slack, 1), missing, lost,
		    "%s: %s shows each missing sample in PERF_FORMAT_LOST",
		    stall->name, pmu);
}

static void check_reason(uint64_t id, const char *reason, uint64_t lost,
			 const char *name)
{
	uint64_t booked = event_field(id, reason);
	uint64_t dropped = event_field(id, "dropped");

	diag("%" PRIu64 " lost, %" PRIu64 " dropped, %" PRIu64 " as %s", lost,
	     dropped, booked, reason);
	check(booked == lost && dropped == lost, "%s: the books have them as %s",
	      name, reason);
}

static struct stall overfill(struct perf_event_attr attr, enum scope scope,
			     const char *pmu)
{
	struct stall stall = stall_open(attr, scope);

	stall_through(&stall, run_phases, STALL_PERIODS);
	stall_catch_up(&stall);
	check_lost_is_missing(&stall, stall_lost(&stall),
			      stall.sampler.seen.samples, pmu);
	return stall;
}

static uint64_t overfill_backlog(struct perf_event_attr attr, enum scope scope)
{
	struct stall stall = overfill(attr, scope, "zenpmu");

	check_reason(stall.sampler.id, "dropped_backlog_full",
		     stall_lost(&stall), stall.name);
	check_eq(0, sampler_books(&stall.sampler, "merged"),
		 "%s: none is merged", stall.name);
	stall_close(&stall);
	return stall.sampler.seen.samples;
}

/* This and steady() need a backlog_kb that the stall overfills. */
static void small_backlog(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++) {
		uint64_t kept = overfill_backlog(stall_attr("zenpmu", false),
						 scope);
		struct stall peer = overfill(stall_attr("cpu", false), scope,
					     "cpu");

		check_range(1, kept - 1, peer.sampler.seen.samples,
			    "%s: cpu keeps fewer", peer.name);
		stall_close(&peer);
	}
}

static void steady(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);

	attr.config1 = CONFIG1_STEADY;
	overfill_backlog(attr, SCOPE_CPU);
	overfill_backlog(attr, SCOPE_TASK);
}

/* Like perf, it asks for the lost count before it closes. */
static void never_back(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++) {
		struct stall stall = stall_open(stall_attr("zenpmu", true),
						scope);
		uint64_t id = stall.sampler.id, lost;

		stall_through(&stall, run_phases, STALL_PERIODS);
		lost = stall_lost(&stall);
		check_lost_is_missing(&stall, lost,
				      ring_peek(stall.sampler.ring, id).samples,
				      "zenpmu");
		stall_close(&stall);
		check_reason(id, "dropped_unread", lost, stall.name);
	}
}

/* As perf record --aio does: it comes back, reads once, and asks for its losses. */
static void leaves_early(void)
{
	struct stall stall = stall_open(stall_attr("zenpmu", true), SCOPE_CPU);

	stall_run(&stall, run_phases, RINGFUL * 3 / 2);
	/* The probe has to see the event being disabled. */
	wait_until(PATIENCE_MS, live("probes"));
	event_disable(stall.sampler.fd);
	/* Only what is there now: a tick may replay more while we read. */
	for (uint64_t n = ring_peek(stall.sampler.ring, stall.sampler.id).samples; n; n--)
		stall_read_one(&stall);
	check(wait_until(PATIENCE_MS, !ledger("queued")), "the rest goes into the ring");
	check_lost_is_missing(&stall, stall_lost(&stall), stall.sampler.seen.samples,
			      "zenpmu");
	stall_read(&stall);
	check_nothing_lost(&stall);
	stall_close(&stall);
}

/* For a backlog_kb that the stall overfills. The reader sees only the ring. */
static void lost_records(void)
{
	static const char *const pmus[] = { "zenpmu", "cpu" };

	for (int i = 0; i < 4; i++) {
		struct perf_event_attr attr = stall_attr(pmus[i % 2], false);
		struct sampler *sampler;
		struct stall stall;

		attr.read_format = 0;
		attr.sample_id_all = i / 2;
		stall = stall_open(attr, SCOPE_TASK);
		sampler = &stall.sampler;
		stall_run(&stall, run_phases, STALL_PERIODS);
		stall_catch_up(&stall);
		/* cpu writes its LOST record ahead of the next sample. */
		stall_through(&stall, run_phases, 2);
		stall_read(&stall);
		check_eq(overflows_of(sampler->fd) - sampler->seen.samples,
			 sampler->seen.lost ?: -1ULL,
			 "%s, sample_id_all=%d: LOST records tell of each missing sample",
			 pmus[i % 2], i / 2);
		stall_close(&stall);
	}
}

static void check_never_queued(struct perf_event_attr attr, const char *name)
{
	struct sampler sampler;

	pin_to_cpu(READER_CPU);
	sampler = sampler_open(&attr, 0, READER_CPU, 1, STALL_PAGES);
	sampler_run(&sampler, STALL_PERIODS);
	check_eq(0, live("backlog_bytes"), "%s: there is no backlog", name);
	check_reason(sampler.id, "dropped_ring_full",
		     overflows_of(sampler.fd) - sampler_collect(&sampler) ?: 1,
		     name);
	sampler_close(&sampler);
}

/* A child that exits writes to the ring from any CPU, beside a replay. */
static void inherit_stat(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);

	attr.inherit = 1;
	attr.inherit_stat = 1;
	check_never_queued(attr, "inherit_stat");
}

/* Two samplers of different periods write to the ring of @owner_pmu. */
struct sharers {
	struct sampler owner, samplers[2];
};

static struct sampler join_ring(const struct sampler *owner,
				struct perf_event_attr *attr)
{
	struct sampler sampler = sampler_open(attr, 0, -1, 1, 0);

	event_ioctl(sampler.fd, PERF_EVENT_IOC_SET_OUTPUT, owner->fd);
	return sampler;
}

static struct sharers share_a_ring(const char *owner_pmu)
{
	struct perf_event_attr attr = stall_attr("zenpmu", false);
	struct perf_event_attr owner = stall_attr(owner_pmu, false);
	struct sharers sharers;

	pin_to_cpu(READER_CPU);
	if (owner.type == PERF_TYPE_SOFTWARE)
		owner.config = PERF_COUNT_SW_DUMMY;
	sharers.owner = sampler_open(&owner, 0, -1, 1, STALL_PAGES);
	sharers.samplers[0] = sharers.owner;
	for (int i = owner.type == attr.type; i < 2; i++) {
		attr.sample_period = usual_period() * (1 + 2 * i);
		sharers.samplers[i] = join_ring(&sharers.owner, &attr);
	}

	for (int i = 0; i < 2; i++)
		event_enable(sharers.samplers[i].fd);
	spin_periods(4);
	for (int i = 0; i < 2; i++)
		sampler_await_ring(&sharers.samplers[i], sharers.owner.ring);
	spin_periods(STALL_PERIODS);
	for (int i = 0; i < 2; i++)
		event_disable(sharers.samplers[i].fd);
	return sharers;
}

static void close_sharers(struct sharers *sharers)
{
	for (int i = 0; i < 2; i++)
		if (sharers->samplers[i].fd != sharers->owner.fd)
			close(sharers->samplers[i].fd);
	sampler_close(&sharers->owner);
	wait_until(PATIENCE_MS, live_settles());
}

static void abandon_shared_ring(const char *owner)
{
	struct sharers sharers = share_a_ring(owner);
	uint64_t lost[2];

	for (int i = 0; i < 2; i++) {
		struct sampler *sampler = &sharers.samplers[i];

		lost[i] = event_read(sampler->fd).lost[0];
		check_eq(overflows_of(sampler->fd) -
			 ring_peek(sharers.owner.ring, sampler->id).samples,
			 lost[i] ?: -1ULL,
			 "%s's ring: event %d is charged its own losses", owner,
			 i);
	}
	close_sharers(&sharers);
	for (int i = 0; i < 2; i++)
		check_reason(sharers.samplers[i].id, "dropped_unread", lost[i],
			     owner);
}

static bool share_out(struct sharers *sharers)
{
	bool none_queued = !ledger("queued");
	struct record sample;

	while (sampler_next(&sharers->owner, &sample))
		for (int i = 0; i < 2; i++)
			if (sample.id == sharers->samplers[i].id)
				ring_tally(&sharers->samplers[i].seen, &sample);
	return none_queued;
}

static void read_shared_ring(const char *owner)
{
	struct sharers sharers = share_a_ring(owner);

	wait_until(PATIENCE_MS, share_out(&sharers));
	for (int i = 0; i < 2; i++)
		check_eq(overflows_of(sharers.samplers[i].fd),
			 sharers.samplers[i].seen.samples,
			 "%s's ring: a late reader gets all of event %d", owner,
			 i);
	close_sharers(&sharers);
}

static void shared_ring(void)
{
	abandon_shared_ring("zenpmu");
	abandon_shared_ring("software");
	read_shared_ring("zenpmu");
	read_shared_ring("software");
}

/* The probe looks at the ring at each of these calls. */
static void *call_for_ever(void *unused)
{
	pin_to_cpu(WORKER_CPU);
	for (;;)
		getppid();
	return unused;
}

static bool has_queued(struct sampler *sampler)
{
	sampler_run(sampler, 2);
	return event_read(sampler->fd).lost[0];
}

/* Its reader has been told of the losses, and will not look again. */
static void closing(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", false);
	struct sharers sharers = share_a_ring("software");
	volatile __u64 *head = &sharers.owner.ring->control->data_head;
	unsigned int round;
	pthread_t caller;

	errno = pthread_create(&caller, NULL, call_for_ever, NULL);
	if (errno)
		err(1, "pthread_create");
	for (round = 0; round < CLOSING_ROUNDS; round++) {
		struct sampler sampler = join_ring(&sharers.owner, &attr);
		uint64_t before;
		bool queued;

		sampler_run(&sampler, 0);
		sampler_await_ring(&sampler, sharers.owner.ring);
		queued = wait_until(PATIENCE_MS, has_queued(&sampler));
		before = *head;
		sampler_close(&sampler);
		if (!queued || *head != before)
			break;
	}
	check_eq(CLOSING_ROUNDS, round,
		 "a close does not pass for a hang-up, and emits nothing");
	close_sharers(&sharers);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "small_backlog", small_backlog },
		{ "steady", steady },
		{ "never_back", never_back },
		{ "leaves_early", leaves_early },
		{ "lost_records", lost_records },
		{ "inherit_stat", inherit_stat },
		{ "shared_ring", shared_ring },
		{ "closing", closing },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
