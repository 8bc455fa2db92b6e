// SPDX-License-Identifier: GPL-2.0
/* Readers that are not perf and do not name zenpmu, under adopt=samples. */
#include <err.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>
#include <x86intrin.h>

#include "lib/books.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/ring.h"

#define PERIOD		100000
/* The samples of one job, which are several ringfuls. */
#define SAMPLES		(WORK / PERIOD)
#define PAGES		2
#define PATIENCE_MS	1000

/* What a reader has got that ignores periods. */
struct tally {
	pid_t pids[2];
	uint64_t samples, of_pid[2], in_kernel;
};

static struct perf_event_attr instructions_attr(void)
{
	struct perf_event_attr attr = sampling_attr("cpu", EV_INSTRUCTIONS, PERIOD);

	attr.exclude_kernel = 1;
	return attr;
}

static void tally_record(struct tally *tally, const struct record *record)
{
	if (record->type != PERF_RECORD_SAMPLE)
		return;
	tally->samples++;
	tally->in_kernel += (int64_t)record->ip < 0;
	for (uint64_t i = 0; i < record->chain_length; i++)
		tally->in_kernel += (int64_t)record->chain[i] < 0 &&
				    record->chain[i] < PERF_CONTEXT_MAX;
	for (int i = 0; i < 2; i++)
		tally->of_pid[i] += (pid_t)record->pid == tally->pids[i];
}

/* Returns whether nothing more was waiting, which would have read as lost. */
static bool read_ring(int fd, struct ring *ring, struct tally *tally)
{
	bool none_waits = !event_read(fd).lost[0];
	struct record record;

	while (ring_next(ring, &record))
		tally_record(tally, &record);
	return none_waits;
}

static void read_all(int fd, struct ring *ring, struct tally *tally)
{
	event_disable(fd);
	wait_until(PATIENCE_MS, read_ring(fd, ring, tally));
}

static void work_between_stops(void)
{
	pin_to_cpu(1);
	raise(SIGSTOP);
	work();
	raise(SIGSTOP);
}

/* Two tasks do equal work while the reader is away, and one of them exits. */
static struct tally record_two_tasks(const char *adopt)
{
	struct perf_event_attr attr = instructions_attr();
	struct tally tally = {};
	struct ring *ring;
	int fd;

	write_file(PARAMETERS "adopt", adopt);
	pin_to_cpu(0);
	for (int i = 0; i < 2; i++) {
		tally.pids[i] = start_child(work_between_stops);
		wait_stopped(tally.pids[i]);
	}
	fd = event_open(&attr, -1, 1, -1);
	ring = ring_map(fd, PAGES);
	event_enable(fd);
	/* In turn: each switch between them would move a part of a period. */
	for (int i = 0; i < 2; i++)
		step_child(tally.pids[i]);
	stop_child(tally.pids[0]);

	read_all(fd, ring, &tally);
	stop_child(tally.pids[1]);
	ring_unmap(ring);
	close(fd);
	return tally;
}

static void counts_samples(void)
{
	struct tally without = record_two_tasks("none");
	struct tally with = record_two_tasks("samples");

	check_range(1, SAMPLES / 2, without.samples,
		    "without adoption most of the stall is lost");
	check_within(SAMPLES, with.of_pid[0], 1,
		     "with it, a task that has gone has each of its samples");
	check_within(SAMPLES, with.of_pid[1], 1, "as has one that lives");
}

/* As when a daemon opens events for a client. */
static void mapped_by_another(void)
{
	struct perf_event_attr attr = instructions_attr();
	struct tally *tally = shared_memory(sizeof(*tally));
	int fd = event_open(&attr, -1, 1, -1);
	struct ring *ring;
	pid_t reader;

	reader = xfork();
	if (!reader) {
		ring = ring_map(fd, PAGES);
		sleep_ms(10);
		pin_to_cpu(1);
		event_enable(fd);
		work();
		read_all(fd, ring, tally);
		_exit(0);
	}
	if (wait_child(reader))
		errx(1, "the reader has failed");
	close(fd);
	check_within(SAMPLES, tally->samples, 1,
		     "a reader that was given its event loses nothing");
}

static void without_ring(void)
{
	int fd = event_start(instructions_attr(), 0, -1);

	work();
	event_disable(fd);
	check_eq(SAMPLES, event_field(event_id(fd), "accepted"),
		 "a sampler with no ring is adopted");
	check_eq(0, event_read(fd).lost[0], "and reads no loss, as on cpu");
	close(fd);
}

static void keeps_rdpmc(void)
{
	struct perf_event_attr attr = instructions_attr();
	struct ring *ring;
	uint64_t before;
	int fd;

	/* An overflow between the two readings would reload the counter. */
	attr.sample_period = INT32_MAX;
	fd = event_start(attr, 0, -1);
	ring = ring_map(fd, 16);
	if (check(event_has(event_id(fd), "mode=adopt") &&
		  ring->control->cap_user_rdpmc && ring->control->index,
		  "an adopted sampler offers RDPMC")) {
		before = __rdpmc(ring->control->index - 1);
		spin(PERIOD / 10);
		check_within(PERIOD / 10,
			     __rdpmc(ring->control->index - 1) - before, 1,
			     "and it reads the counter");
	}
	ring_unmap(ring);
	close(fd);
}

static struct tally *users_tally;

/*
 * Half of the time goes to system calls, and nobody reads meanwhile. A loop of
 * one length could fall into step with the clock, and be sampled in one place.
 */
static void sample_clock_as_user(void)
{
	struct perf_event_attr attr =
		sampling_attr("software", PERF_COUNT_SW_CPU_CLOCK, PERIOD);
	struct ring *ring;
	int fd;

	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	if (event_try_open(&attr, 0, -1, -1, 0) >= 0 || errno != EACCES)
		errx(1, "a user may sample the kernel");
	attr.exclude_kernel = 1;
	attr.exclude_callchain_kernel = 1;
	if (event_try_open(&attr, 1, -1, -1, 0) >= 0 || errno != EACCES)
		errx(1, "a user may sample root's task");

	fd = event_open(&attr, 0, -1, -1);
	ring = ring_map(fd, PAGES);
	event_enable(fd);
	for (int i = 0; i < WORK / 300; i++) {
		spin(100 + random() % 400);
		getppid();
	}
	read_all(fd, ring, users_tally);
}

static void unprivileged(void)
{
	uint64_t replayed = ledger("replayed");

	users_tally = shared_memory(sizeof(*users_tally));
	run_as(NOBODY, sample_clock_as_user);
	check_range(SAMPLES / 2, INT64_MAX, ledger("replayed") - replayed,
		    "an ordinary user's samples of cpu-clock wait, and are replayed");
	check(users_tally->samples > SAMPLES / 2 && !users_tally->in_kernel,
	      "they show no kernel address");
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "counts_samples", counts_samples },
		{ "mapped_by_another", mapped_by_another },
		{ "without_ring", without_ring },
		{ "keeps_rdpmc", keeps_rdpmc },
		{ "unprivileged", unprivileged },
	};

	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
