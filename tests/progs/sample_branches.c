// SPDX-License-Identifier: GPL-2.0
/* Branch stacks of known code. stall_whole has those that wait. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/known.h"
#include "lib/sampler.h"
#include "lib/work.h"

#define DEPTH	16
#define PERIODS	200

struct edges {
	uint64_t samples, full, skips, backs, strays, returns, in_kernel;
};

static struct perf_event_attr branch_attr(const char *pmu, uint64_t kinds)
{
	struct perf_event_attr attr = usual_attr();

	attr.type = pmu_type(pmu);
	attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
	attr.branch_sample_type = kinds;
	return attr;
}

static void note_branch(struct edges *edges, const struct perf_branch_entry *branch)
{
	uint64_t from = branch->from - (uintptr_t)known_first;
	uint64_t to = branch->to - (uintptr_t)known_first;

	edges->in_kernel += (int64_t)(branch->from | branch->to) < 0;
	if (from == KNOWN_SKIP && to == KNOWN_SKIP + 3)
		edges->skips++;
	else if (from == KNOWN_BACK && !to)
		edges->backs++;
	else if (from == KNOWN_RETURN)
		edges->returns++;
	else
		edges->strays += from < KNOWN_RETURN;
}

static struct edges record(struct perf_event_attr attr, void (*work)(void))
{
	struct sampler sampler = sampler_open(&attr, 0, -1, 1, 256);
	struct edges edges = {};
	struct record sample;

	event_enable(sampler.fd);
	work();
	event_disable(sampler.fd);
	while (sampler_next(&sampler, &sample)) {
		edges.samples++;
		edges.full += sample.nr_branches == DEPTH;
		edges.in_kernel += (int64_t)sample.ip < 0;
		for (uint64_t i = 0; i < sample.nr_branches; i++)
			note_branch(&edges, &sample.branches[i]);
	}
	sampler_close(&sampler);
	return edges;
}

static void one_call(void)
{
	known_first(first_array, PERIODS * usual_period() / KNOWN_TURN);
}

static void many_calls(void)
{
	for (uint64_t i = 0; i < PERIODS * usual_period() / KNOWN_TURN / 100; i++)
		known_first(first_array, 100);
}

static void system_calls(void)
{
	for (int i = 0; i < 100000; i++)
		syscall(SYS_getppid);
}

/* A CPU has one filter, that of the event which was added last. */
static void system_calls_unfiltered(void)
{
	struct perf_event_attr attr = branch_attr("cpu", PERF_SAMPLE_BRANCH_ANY);
	int fd;

	attr.exclude_kernel = 0;
	attr.sample_period = ENDLESS_PERIOD;
	fd = event_open(&attr, 0, -1, -1);
	event_enable(fd);
	system_calls();
	close(fd);
}

static void check_edges(const char *pmu)
{
	struct edges all = record(branch_attr(pmu, PERF_SAMPLE_BRANCH_ANY), one_call);

	check_within(PERIODS, all.full, 5, "%s: each sample has a full stack", pmu);
	check_within(all.backs * 3, all.skips * 4, 3,
		     "%s: the branches are taken three to four", pmu);
	check(all.skips && !all.strays, "%s: and go where the code says", pmu);
}

/* Mainline's driver alone, as the model's referee. */
static void model(void)
{
	struct edges some;

	check_edges("cpu");
	some = record(branch_attr("cpu", PERF_SAMPLE_BRANCH_ANY_RETURN), many_calls);
	check(some.returns > PERIODS * DEPTH / 2 && !some.skips && !some.backs,
	      "a filter keeps returns alone");
}

static void by_name(void)
{
	struct perf_event_attr attr = branch_attr("zenpmu", PERF_SAMPLE_BRANCH_ANY);
	struct edges calls;

	check_edges("zenpmu");
	attr.sample_period /= 8;
	calls = record(attr, system_calls_unfiltered);
	check(calls.samples > 20 && !calls.in_kernel,
	      "a user-only event shows no kernel address, whatever the filter");
	attr.exclude_kernel = 0;
	check(record(attr, system_calls).in_kernel, "another does");
	check(live_settles(), "everything is released");
}

static void refused(void)
{
	struct perf_event_attr attr = counting_attr("zenpmu", EV_CYCLES);
	int fd = event_open(&attr, 0, -1, -1);

	attr = branch_attr("zenpmu", PERF_SAMPLE_BRANCH_ANY);
	check_errno(EOPNOTSUPP, event_try_open(&attr, 0, -1, -1, 0),
		    "while zenpmu holds the counters, there is no branch stack");
	close(fd);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "model", model },
		{ "by_name", by_name },
		{ "refused", refused },
	};

	pin_to_cpu(0);
	return run_scenarios(argc, argv, scenarios, ARRAY_SIZE(scenarios));
}
