// SPDX-License-Identifier: GPL-2.0
/* A queued sample comes out as it went in: same task, time, CPU and chain. */
#include <err.h>
#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/stall.h"
#include "lib/work.h"

/* A step fills half a ring. The reader is away for four rings of the six. */
#define STEPS		12
#define STEPS_AWAY	8
#define STEP_PERIODS	150
#define MAX_DEPTH	4
/* Long enough that slow NMIs do not have the driver lengthen it. */
#define PERIOD		(4 * usual_period())

/* The worker's own account of what it ran, and when. */
struct diary {
	bool in_threads;
	unsigned int steps_done;
	uint64_t descent;		/* where descend() returns into itself */
	struct step {
		uint32_t pid, tid;
		uint64_t start, end;
	} steps[STEPS];
};

static struct diary *diary;
static uint64_t faithful, unfaithful;

static unsigned int depth_of(const struct step *step)
{
	return (step - diary->steps) % MAX_DEPTH + 1;
}

static int phase_of(const struct step *step)
{
	return (step - diary->steps) % PHASES;
}

static __profiled void descend(const struct step *step, unsigned int depth)
{
	if (depth) {
		descend(step, depth - 1);
		return;
	}
	diary->descent = (uintptr_t)__builtin_return_address(0);
	phases[phase_of(step)](STEP_PERIODS * PERIOD);
}

static void *take_step(void *argument)
{
	struct step *step = argument;

	*step = (struct step) { getpid(), gettid(), now_ns(), UINT64_MAX };
	descend(step, depth_of(step));
	step->end = now_ns();
	return NULL;
}

static void take_steps(uint64_t count)
{
	pthread_t thread;

	for (struct step *step = diary->steps; count--; step++) {
		if (!diary->in_threads)
			take_step(step);
		else if (pthread_create(&thread, NULL, take_step, step) ||
			 pthread_join(thread, NULL))
			errx(1, "no thread");
		__atomic_add_fetch(&diary->steps_done, 1, __ATOMIC_RELEASE);
	}
}

static bool was_taken_in(const struct record *sample, const struct step *step)
{
	unsigned int depth = 0;

	for (uint64_t i = 0; i < sample->chain_length; i++)
		depth += sample->chain[i] == diary->descent;
	return sample->time >= step->start && sample->time <= step->end &&
	       sample->pid == step->pid && sample->tid == step->tid &&
	       sample->cpu == WORKER_CPU &&
	       sample->misc == PERF_RECORD_MISC_USER &&
	       phase_at(sample->ip) == phase_of(step) &&
	       depth == depth_of(step) &&
	       sample->chain[0] == (uint64_t)PERF_CONTEXT_USER &&
	       sample->chain[1] == sample->ip;
}

static void compare_with_diary(const struct record *sample)
{
	/* Outside the loop, the phase's frame may be only half built. */
	if (phase_at(sample->ip) < 0 || *(uint8_t *)sample->ip != OPCODE_NOP)
		return;
	for (int i = 0; i < STEPS; i++) {
		if (was_taken_in(sample, &diary->steps[i])) {
			faithful++;
			return;
		}
	}
	if (!unfaithful++)
		diag("first misfit: pid %u tid %u cpu %u misc %#x time %" PRIu64
		     " chain of %" PRIu64, sample->pid, sample->tid,
		     sample->cpu, sample->misc, sample->time,
		     sample->chain_length);
}

static bool reached(unsigned int steps)
{
	return __atomic_load_n(&diary->steps_done, __ATOMIC_ACQUIRE) >= steps;
}

static bool read_to_the_end(struct stall *stall)
{
	stall_read(stall);
	return reached(STEPS);
}

/* The reader comes back while new samples are still being taken. */
static struct stall come_back_late(const char *pmu, enum scope scope)
{
	struct perf_event_attr attr = stall_attr(pmu, false);
	struct stall stall;

	*diary = (struct diary) { .in_threads = scope != SCOPE_TASK };
	faithful = 0;
	unfaithful = 0;
	attr.sample_period = PERIOD;
	attr.sample_type |= PERF_SAMPLE_CALLCHAIN;
	stall = stall_open(attr, scope);
	stall.inspect = compare_with_diary;

	stall_start(&stall, take_steps, STEPS);
	if (!wait_until(PATIENCE_MS, reached(STEPS_AWAY)) ||
	    !wait_until(PATIENCE_MS, read_to_the_end(&stall)))
		errx(1, "the worker does not finish");
	stall_wait(&stall);
	event_disable(stall.sampler.fd);
	stall_catch_up(&stall);
	return stall;
}

static void check_replay(enum scope scope)
{
	struct stall stall = come_back_late("zenpmu", scope);
	struct sampler *sampler = &stall.sampler;

	check_nothing_lost(&stall);
	check_eq(sampler_books(sampler, "accepted"), sampler->seen.samples,
		 "%s: each overflow is a sample of its own", stall.name);
	check_range(sampler->seen.samples / 3, sampler->seen.samples - 1,
		    sampler_books(sampler, "replayed"),
		    "%s: many had to wait", stall.name);
	check_eq(0, sampler->seen.out_of_order, "%s: they are in time order",
		 stall.name);
	diag("%" PRIu64 " fit the worker's diary, %" PRIu64 " do not", faithful,
	     unfaithful);
	check(!unfaithful && faithful > sampler->seen.samples * 9 / 10,
	      "%s: each has its own pid, tid, time and chain", stall.name);
	stall_close(&stall);
}

static void show_cpu_fails(enum scope scope)
{
	struct stall stall = come_back_late("cpu", scope);
	uint64_t lost = stall_lost(&stall);

	diag("cpu lost %" PRIu64 " of %" PRIu64, lost,
	     lost + stall.sampler.seen.samples);
	check(lost && faithful && !unfaithful,
	      "%s: cpu loses samples, and the rest fit the diary", stall.name);
	stall_close(&stall);
}

static void replay(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++)
		check_replay(scope);
}

static void beside_cpu(void)
{
	for (enum scope scope = 0; scope < NR_SCOPES; scope++)
		show_cpu_fails(scope);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "replay", replay },
		{ "beside_cpu", beside_cpu },
	};

	diary = shared_memory(sizeof(*diary));
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
