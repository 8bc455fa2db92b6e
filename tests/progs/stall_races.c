// SPDX-License-Identifier: GPL-2.0
/*
 * A ring takes one writer at a time. Here the drain competes with a task that
 * migrates, sleeps and exits, and a second writer would tear or lose a record.
 */
#include <sys/wait.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/random.h"
#include "lib/stall.h"
#include "lib/work.h"

#define ROUNDS		8
#define HOPS		40
#define HOP_PERIODS	(50 * UNTHROTTLED)
/* A round's head start, whether the host favours the reader or the task. */
#define LEAST_QUEUED	100

static struct outcome {
	uint64_t torn, out_of_order, lost, unbooked, short_weight, replayed;
} outcome;
static const struct stall *watched;

static void note_torn(const struct record *sample)
{
	outcome.torn += sample->size != SAMPLE_SIZE ||
			sample->id != watched->sampler.id ||
			sample->pid != (uint32_t)watched->worker ||
			sample->tid != sample->pid || !sample->period ||
			sample->cpu >= sysconf(_SC_NPROCESSORS_CONF);
}

static void wander_and_exit(uint64_t periods)
{
	long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	for (int hop = 0; hop < HOPS; hop++) {
		pin_to_cpu(random_below(cpus));
		spin_periods(periods);
		if (random_one_in(3))
			sleep_ms(1);
	}
	_exit(0);
}

static bool has_exited(pid_t child)
{
	siginfo_t info = {};

	return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) ||
	       info.si_pid;
}

/* Room comes in scraps, so that the backlog drains at all sorts of moments. */
static void read_in_fits(struct stall *stall)
{
	wait_until(PATIENCE_MS, has_exited(stall->worker) ||
		   ledger("queued") >= LEAST_QUEUED);
	while (!has_exited(stall->worker)) {
		if (ledger("queued"))
			for (long n = random_below(100); n; n--)
				stall_read_one(stall);
		if (random_one_in(4))
			sleep_ms(1);
	}
	stall_catch_up(stall);
}

static void race_once(void)
{
	struct stall stall = stall_open_unthrottled(SCOPE_TASK);
	struct sampler *sampler = &stall.sampler;

	watched = &stall;
	stall.inspect = note_torn;
	stall_start(&stall, wander_and_exit, HOP_PERIODS);
	read_in_fits(&stall);

	outcome.torn += sampler->seen.others;
	outcome.out_of_order += sampler->seen.out_of_order;
	outcome.lost += stall_lost(&stall) + sampler_books(sampler, "dropped");
	outcome.unbooked += sampler_books(sampler, "emitted") !=
			    sampler->seen.samples;
	outcome.short_weight += !weight_is_whole(&stall);
	outcome.replayed += sampler_books(sampler, "replayed");
	stall_close(&stall);
}

static void wandering_task(void)
{
	for (int round = 0; round < ROUNDS; round++) {
		random_start(round);
		race_once();
	}
	check_range(ROUNDS * LEAST_QUEUED, INT32_MAX, outcome.replayed,
		    "the drain was at work");
	check_eq(0, outcome.torn, "no record is torn");
	check_eq(0, outcome.out_of_order, "none is out of order");
	check_eq(0, outcome.lost, "none is lost");
	check_eq(0, outcome.unbooked, "emitted is what the reader got");
	check_eq(0, outcome.short_weight, "the periods add up to the count");
}

int main(void)
{
	wandering_task();
	return check_status();
}
