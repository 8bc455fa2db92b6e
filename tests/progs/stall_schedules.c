// SPDX-License-Identifier: GPL-2.0
/*
 * Never worse than mainline. A random ring, sample type and schedule of the
 * reader are played on cpu and then on zenpmu. The worker runs only in between
 * the reader's turns, so both see the same samples at the same points.
 */
#include <err.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/random.h"
#include "lib/stall.h"
#include "lib/work.h"

#define MAX_STEPS	6

enum ending {
	READS_ON,		/* disables the event, and reads until all is there */
	READS_ONCE,		/* disables it, empties the ring once, and leaves */
	HANGS_UP,		/* empties the ring once, after the worker has gone */
	NR_ENDINGS
};

struct schedule {
	struct perf_event_attr attr;
	enum scope scope;
	enum ending ending;
	unsigned int pages, backlog_kb, nr_steps;
	/* The worker fills that much of a ring, and the reader takes so many records. */
	struct {
		uint64_t periods, records;
	} steps[MAX_STEPS];
};

struct result {
	uint64_t samples, lost, merged;
	double weight[PHASES];
};

static struct score {
	uint64_t lossless, lossy, merged_needlessly, other_samples, further, fewer;
} score;

static unsigned int round_number;

/* @code is the number of periods times PHASES, plus the phase to run them in. */
static void run_step(uint64_t code)
{
	phases[code % PHASES](code / PHASES * usual_period());
}

static void run_half_periods(uint64_t halves)
{
	spin_periods(halves / 2.0);
}

static struct schedule draw_schedule(void)
{
	static const unsigned int backlog_sizes[] = { 16, 64, 8192, 8192 };
	struct schedule s = {
		.attr = stall_attr("cpu", !random_one_in(3)),
		.scope = random_one_in(2) ? SCOPE_TASK : SCOPE_CGROUP,
		.ending = random_below(NR_ENDINGS),
		.pages = 1 << random_below(4),
		.backlog_kb = backlog_sizes[random_below(ARRAY_SIZE(backlog_sizes))],
		.nr_steps = 1 + random_below(MAX_STEPS),
	};
	/* Half of the schedules go near the ring's size, but seldom beyond it. */
	unsigned int most_percent = random_one_in(2) ? 100 : 300;
	uint64_t size = SAMPLE_SIZE, ringful;

	if (random_one_in(2)) {
		s.attr.sample_type |= PERF_SAMPLE_STACK_USER;
		s.attr.sample_stack_user = 8 * (1 + random_below(s.pages * 100));
		size += 16 + s.attr.sample_stack_user;
	}
	if (s.ending == HANGS_UP)
		s.scope = SCOPE_TASK;

	ringful = s.pages * 4096 / size;
	for (unsigned int i = 0; i < s.nr_steps; i++) {
		s.steps[i].periods = ringful * (most_percent - random_below(most_percent) / 2) /
				     100;
		s.steps[i].records = random_one_in(4) ? random_below(ringful) : UINT64_MAX;
	}
	return s;
}

/* Like perf, it goes on reading for as long as a round has found anything. */
static void take_turn(struct stall *stall, uint64_t records)
{
	bool any = true;

	while (any) {
		for (any = false; records && stall_read_one(stall); any = true)
			records--;
		/* A round ends with a system call, and a reader has time to spare. */
		sleep_ms(any ? 0 : 1);
	}
}

static void finish(struct stall *stall, enum ending ending)
{
	if (ending == HANGS_UP) {
		stall_end_worker(stall);
		sleep_ms(20);
	} else {
		event_disable(stall->sampler.fd);
	}
	if (ending == READS_ON)
		take_turn(stall, UINT64_MAX);
	else
		stall_read(stall);
}

static struct result play(const struct schedule *s, const char *pmu)
{
	struct perf_event_attr attr = s->attr;
	struct result result = {};
	struct stall stall;

	attr.type = pmu_type(pmu);
	stall = stall_open_pages(attr, s->scope, s->pages);
	/* So that no overflow falls just where a step ends, on either side. */
	stall_run(&stall, run_half_periods, 1);
	take_turn(&stall, UINT64_MAX);
	stall.sampler.seen = (struct ring_totals) {};
	memset(stall.weight, 0, sizeof(stall.weight));
	result.lost = -stall_lost(&stall);

	for (unsigned int i = 0; i < s->nr_steps; i++) {
		stall_run(&stall, run_step, s->steps[i].periods * PHASES + i % PHASES);
		/*
		 * These stalls last microseconds, and the probe can take a grace
		 * period to put in. The promise holds from then on.
		 */
		if (ledger("queued"))
			wait_until(PATIENCE_MS, live("probes") || !ledger("queued"));
		if (i < s->nr_steps - 1)
			take_turn(&stall, s->steps[i].records);
	}
	finish(&stall, s->ending);

	result.samples = stall.sampler.seen.samples;
	result.lost += stall_lost(&stall);
	for (int i = 0; i < PHASES; i++)
		result.weight[i] = stall.weight[i];
	if (!strcmp(pmu, "zenpmu"))
		result.merged = sampler_books(&stall.sampler, "merged");
	stall_close(&stall);
	return result;
}

/* The worst phase's distance from its true share, from 0 to 1. */
static double error_of(const struct schedule *s, const struct result *result)
{
	double truth[PHASES] = {}, all = 0, got = 0, worst = 0;

	for (unsigned int i = 0; i < s->nr_steps; i++) {
		truth[i % PHASES] += s->steps[i].periods;
		all += s->steps[i].periods;
	}
	for (int i = 0; i < PHASES; i++)
		got += result->weight[i];
	for (int i = 0; i < PHASES; i++)
		worst = MAX(worst, fabs(result->weight[i] / got - truth[i] / all));
	return worst;
}

static void fault(uint64_t *count, const char *what, const struct schedule *s,
		  const struct result *cpu, const struct result *ours)
{
	++*count;
	diag("round %u, %u pages, %u KiB, ending %d, %u steps, type %#llx: %s", round_number,
	     s->pages, s->backlog_kb, s->ending, s->nr_steps, s->attr.sample_type, what);
	diag("cpu: %" PRIu64 " samples, %" PRIu64 " lost, error %.3f; zenpmu: %" PRIu64
	     ", %" PRIu64 ", %.3f, %" PRIu64 " merged", cpu->samples, cpu->lost,
	     error_of(s, cpu), ours->samples, ours->lost, error_of(s, ours), ours->merged);
}

/* A backlog smaller than the ring's last quarter leaves no room for a last read. */
static bool must_lose_nothing(const struct schedule *s)
{
	return s->attr.sample_type & PERF_SAMPLE_PERIOD &&
	       (s->ending == READS_ON || (s->ending == HANGS_UP && s->backlog_kb > 16));
}

static void judge(const struct schedule *s, const struct result *cpu,
		  const struct result *ours)
{
	if (!cpu->lost) {
		score.lossless++;
		if (ours->merged)
			fault(&score.merged_needlessly, "merged", s, cpu, ours);
		else if (ours->lost || ours->samples != cpu->samples ||
			 memcmp(cpu->weight, ours->weight, sizeof(ours->weight)))
			fault(&score.other_samples, "other samples", s, cpu, ours);
		return;
	}

	score.lossy++;
	/* A full ring keeps room for one more sample, or for a LOST record. */
	if (ours->samples + 2 < cpu->samples)
		fault(&score.fewer, "fewer samples", s, cpu, ours);
	/*
	 * Samples are lost if they have no period to merge by, or if the reader
	 * leaves them unread. What remains of the profile is then a matter of
	 * luck on either driver, and all we can ask is that less is missing.
	 */
	if (ours->lost) {
		if (must_lose_nothing(s))
			fault(&score.further, "lost some", s, cpu, ours);
		return;
	}
	/* Sampling noise: two of the samples that stand for a phase's end. */
	if (error_of(s, ours) > error_of(s, cpu) + 2.0 * s->nr_steps / ours->samples)
		fault(&score.further, "further from the truth", s, cpu, ours);
}

int main(int argc, char **argv)
{
	unsigned int rounds = argc == 2 ? atoi(argv[1]) : 0;

	if (!rounds)
		errx(2, "usage: stall_schedules ROUNDS");
	for (; round_number < rounds; round_number++) {
		struct result cpu, ours;
		struct schedule s;

		random_start(round_number);
		s = draw_schedule();
		if (!try_write(PARAMETERS "backlog_kb", "%u", s.backlog_kb))
			err(1, "backlog_kb");
		cpu = play(&s, "cpu");
		ours = play(&s, "zenpmu");
		judge(&s, &cpu, &ours);
	}

	diag("cpu lost nothing in %" PRIu64 " schedules, and some in %" PRIu64,
	     score.lossless, score.lossy);
	check(score.lossless && score.lossy, "there are schedules of both kinds");
	check_eq(0, score.merged_needlessly, "where cpu loses nothing, nothing is merged");
	check_eq(0, score.other_samples, "and the same samples arrive");
	check_eq(0, score.further, "elsewhere the profile is no further from the truth");
	check_eq(0, score.fewer, "and has no fewer samples");
	return check_status();
}
