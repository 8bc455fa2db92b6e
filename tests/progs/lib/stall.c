// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "books.h"
#include "check.h"
#include "child.h"
#include "stall.h"
#include "work.h"

#define PRIMING_PERIODS		5
#define USER_CAP_PER_CPU	(4 << 20)

/* What the worker does when it is next continued. */
struct order {
	job_fn *job;
	uint64_t periods;
};

const char *const scope_names[NR_SCOPES] = {
	[SCOPE_CPU] = "CPU-wide",
	[SCOPE_TASK] = "per-task",
	[SCOPE_INHERITED] = "inherited",
	[SCOPE_CGROUP] = "cgroup",
};

struct perf_event_attr stall_attr(const char *pmu, bool weighted)
{
	struct perf_event_attr attr = usual_attr();

	attr.type = pmu_type(pmu);
	attr.use_clockid = 1;
	attr.clockid = CLOCK_MONOTONIC;
	/* The stream's id keeps the sample's size the same. */
	if (!weighted)
		attr.sample_type ^= PERF_SAMPLE_PERIOD | PERF_SAMPLE_STREAM_ID;
	return attr;
}

static void serve(const struct order *order, bool in_child)
{
	pid_t child;

	pin_to_cpu(WORKER_CPU);
	for (;;) {
		raise(SIGSTOP);
		child = in_child ? xfork() : 0;
		if (child) {
			wait_child(child);
			continue;
		}
		order->job(order->periods);
		if (in_child)
			break;
	}
	_exit(0);
}

static int open_in_cgroup(const struct perf_event_attr *attr, pid_t worker,
			  int leader)
{
	int cgroup = open(join_test_cgroup(worker), O_RDONLY | O_CLOEXEC);
	int fd = event_try_open(attr, cgroup, WORKER_CPU, leader,
				PERF_FLAG_PID_CGROUP);

	if (fd < 0)
		err(1, "opening a cgroup event");
	close(cgroup);
	return fd;
}

int stall_open_event(const struct perf_event_attr *attr, enum scope scope,
		     pid_t worker, int leader)
{
	struct perf_event_attr scoped = *attr;

	if (scope == SCOPE_CGROUP)
		return open_in_cgroup(attr, worker, leader);
	scoped.inherit = scope == SCOPE_INHERITED;
	return event_open(&scoped, scope == SCOPE_CPU ? -1 : worker,
			  scope == SCOPE_TASK ? -1 : WORKER_CPU, leader);
}

struct stall stall_start_worker(enum scope scope)
{
	struct stall stall = {
		.scope = scope,
		.name = scope_names[scope],
		.order = shared_memory(sizeof(struct order)),
	};

	pin_to_cpu(READER_CPU);
	stall.worker = fork_apart();
	if (!stall.worker)
		serve(stall.order, scope == SCOPE_INHERITED);
	wait_stopped(stall.worker);
	return stall;
}

struct stall stall_open_pages(struct perf_event_attr attr, enum scope scope,
			      unsigned int pages)
{
	struct stall stall = stall_start_worker(scope);
	int fd = stall_open_event(&attr, scope, stall.worker, -1);

	stall.sampler = (struct sampler) {
		.fd = fd,
		.fds = { fd },
		.members = 1,
		.id = event_id(fd),
		.ring = ring_map(fd, pages),
	};
	event_enable(fd);
	stall_prime(&stall);
	return stall;
}

struct stall stall_open(struct perf_event_attr attr, enum scope scope)
{
	return stall_open_pages(attr, scope, STALL_PAGES);
}

struct stall stall_open_unthrottled(enum scope scope)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);

	attr.sample_period *= UNTHROTTLED;
	return stall_open(attr, scope);
}

static void idle_away(uint64_t periods)
{
	spin_periods(periods);
}

void overfill_with_renames(void)
{
	/* Twice what the last quarter holds of records of 32 bytes. */
	for (int i = 0; i < STALL_PAGES * 4096 / 4 / 32 * 2; i++)
		prctl(PR_SET_NAME, "renamed");
}

uint64_t backlog_size(void)
{
	return read_number(PARAMETERS, "backlog_kb") << 10;
}

uint64_t user_cap(void)
{
	return USER_CAP_PER_CPU * sysconf(_SC_NPROCESSORS_ONLN);
}

struct sampler stall_with_stacks(uint64_t bytes)
{
	struct perf_event_attr attr = stall_attr("zenpmu", true);
	/* So much of the stack is valid, and none of the dump is cut off. */
	char depth[STACK_DUMP];
	struct sampler sampler;

	explicit_bzero(depth, sizeof(depth));
	attr.sample_period *= UNTHROTTLED;
	attr.sample_type |= PERF_SAMPLE_STACK_USER;
	attr.sample_stack_user = STACK_DUMP;
	sampler = sampler_open(&attr, 0, -1, 1, STALL_PAGES);
	sampler_run(&sampler, 1.1 * UNTHROTTLED);
	/* An ordinary user cannot see when the driver has found the ring. */
	sleep_ms(20);
	sampler_run(&sampler, bytes / STACK_DUMP * UNTHROTTLED);
	return sampler;
}

void stall_prime(struct stall *stall)
{
	uint64_t period = event_attr(stall->sampler.fd)->sample_period;

	stall_run(stall, idle_away,
		  PRIMING_PERIODS * ((period - 1) / usual_period() + 1));
	/* Only root can see the books. */
	if (!geteuid() &&
	    event_attr(stall->sampler.fd)->type == pmu_type("zenpmu"))
		sampler_await_ring(&stall->sampler, stall->sampler.ring);
}

void stall_close(struct stall *stall)
{
	sampler_close(&stall->sampler);
	if (stall->worker)
		stall_end_worker(stall);
	munmap(stall->order, sizeof(*stall->order));
	if (!geteuid() && !wait_until(PATIENCE_MS, live_settles()))
		errx(1, "%s: the driver does not let go", stall->name);
}

void stall_start(struct stall *stall, job_fn *job, uint64_t periods)
{
	*stall->order = (struct order) { job, periods };
	kill(stall->worker, SIGCONT);
}

void stall_wait(struct stall *stall)
{
	wait_stopped(stall->worker);
}

void stall_run(struct stall *stall, job_fn *job, uint64_t periods)
{
	stall_start(stall, job, periods);
	stall_wait(stall);
}

void stall_through(struct stall *stall, job_fn *job, uint64_t periods)
{
	stall_run(stall, job, periods);
	event_disable(stall->sampler.fd);
}

void stall_end_worker(struct stall *stall)
{
	stop_child(stall->worker);
	stall->worker = 0;
}

bool stall_read_one(struct stall *stall)
{
	struct record sample;
	int phase;

	if (!sampler_next(&stall->sampler, &sample))
		return false;
	phase = phase_at(sample.ip);
	if (phase >= 0)
		stall->weight[phase] += sample.period ?: usual_period();
	if (stall->inspect)
		stall->inspect(&sample);
	return true;
}

void stall_read(struct stall *stall)
{
	while (stall_read_one(stall))
		;
}

/* In this order, since the last samples may arrive just after a read. */
static bool caught_up(struct stall *stall)
{
	bool none_queued = !ledger("queued");

	stall_read(stall);
	return none_queued;
}

void stall_catch_up(struct stall *stall)
{
	if (!wait_until(PATIENCE_MS, caught_up(stall)))
		diag("%s: %" PRIu64 " samples stay queued", stall->name,
		     ledger("queued"));
}

uint64_t stall_lost(const struct stall *stall)
{
	return event_read(stall->sampler.fd).lost[0];
}

static bool all_refunded(struct stall *stall)
{
	bool refunded = !stall_lost(stall);

	stall_read(stall);
	return refunded;
}

bool stall_is_refunded(struct stall *stall)
{
	return wait_until(PATIENCE_MS, all_refunded(stall));
}

struct ring_totals ring_peek(const struct ring *ring, uint64_t id)
{
	struct perf_event_mmap_page control = *ring->control;
	struct ring_totals totals = {};
	struct ring copy = *ring;
	struct record record;

	copy.control = &control;
	while (ring_next(&copy, &record))
		if (record.id == id)
			ring_tally(&totals, &record);
	return totals;
}

uint64_t stall_profile_error(const struct stall *stall)
{
	return phases_error(stall->weight, stall->name);
}

void check_nothing_lost(const struct stall *stall)
{
	const struct sampler *sampler = &stall->sampler;
	uint64_t dropped = sampler_books(sampler, "dropped");
	uint64_t lost = stall_lost(stall);

	diag("%" PRIu64 " samples, %" PRIu64 " replayed, %" PRIu64 " merged",
	     sampler->seen.samples, sampler_books(sampler, "replayed"),
	     sampler_books(sampler, "merged"));
	if (!check(!dropped && !lost && !sampler->seen.lost,
		   "%s: nothing is lost", stall->name))
		diag("dropped %" PRIu64 ", PERF_FORMAT_LOST %" PRIu64
		     ", LOST records %" PRIu64, dropped, lost,
		     sampler->seen.lost);
}

bool weight_is_whole(const struct stall *stall)
{
	const struct sampler *sampler = &stall->sampler;
	uint64_t count = event_count(sampler->fd);
	/* The worker and its two children each have a period under way. */
	uint64_t tasks = stall->scope == SCOPE_INHERITED ? 3 : 1;

	if (count && count - sampler->seen.period - sampler_held_back(sampler) <
		     tasks * event_attr(sampler->fd)->sample_period)
		return true;
	diag("%" PRIu64 " counted, %" PRIu64 " in the samples", count,
	     sampler->seen.period);
	return false;
}

void check_weight_is_whole(const struct stall *stall)
{
	check(weight_is_whole(stall),
	      "%s: the periods add up to the count, less the unfinished one",
	      stall->name);
}

void check_books_match_ring(const struct stall *stall)
{
	const struct sampler *sampler = &stall->sampler;

	check_eq(sampler->seen.samples, sampler_books(sampler, "emitted"),
		 "%s: emitted is what the reader got", stall->name);
}
