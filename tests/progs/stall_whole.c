// SPDX-License-Identifier: GPL-2.0
/*
 * A replayed record equals the one that a prompt reader gets. Two equal events
 * count the same user instructions, so one NMI serves both. One has a ring that
 * holds the whole run, where the core writes each sample itself. The other's is
 * tiny, and is not read until the run is over.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/counting.h"
#include "lib/model.h"
#include "lib/random.h"
#include "lib/stall.h"

#define PROMPT_PAGES	1024
/* More than the worker has on its stack, so that part of the dump is unused. */
#define DEEP_DUMP	16384
#define ALL_FIELDS	((PERF_SAMPLE_WEIGHT_STRUCT - 1) & \
			 ~(PERF_SAMPLE_AUX | PERF_SAMPLE_BRANCH_STACK))
/* The one event's sample is taken this much before the other's, at most. */
#define APART_NS	(100000 * kernel_cost())
/* The other vCPU may have a turn between the two, on the same clock. */
#define TURN_US		25

static struct outcome {
	uint64_t pairs, replayed, cut_stacks, unequal, missing, omitted;
} outcome;

static unsigned int round_number;
static bool has_branches;

static bool is_near(uint64_t a, uint64_t b)
{
	return llabs((int64_t)(a - b)) < APART_NS;
}

static bool same_words(const uint64_t *a, const uint64_t *b, size_t count)
{
	return !a == !b && (!a || !memcmp(a, b, count * sizeof(*a)));
}

/* Each record has the ids of its own events, or none. */
static bool has_own_ids(const struct record *sample, const struct sampler *sampler)
{
	const struct perf_event_attr *attr = event_attr(sampler->fd);
	uint64_t type = attr->sample_type;

	for (unsigned int i = 0; i < sample->read.nr; i++)
		if (attr->read_format & PERF_FORMAT_ID &&
		    sample->read.id[i] != event_id(sampler->fds[i]))
			return false;
	return sample->id == (type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER) ?
			      sampler->id : 0) &&
	       sample->stream_id == (type & PERF_SAMPLE_STREAM_ID ? sampler->id : 0);
}

/* The name of the first field that differs, or NULL. */
static const char *difference(const struct record *a, const struct record *b,
			      const struct perf_event_attr *attr)
{
	const struct {
		const char *name;
		bool same;
	} fields[] = {
		{ "misc", a->misc == b->misc },
		{ "size", a->size - a->stack_room == b->size - b->stack_room },
		{ "ip", a->ip == b->ip },
		{ "task", a->pid == b->pid && a->tid == b->tid },
		{ "time", is_near(a->time, b->time) },
		{ "addr", a->addr == b->addr && a->phys_addr == b->phys_addr },
		{ "cpu", a->cpu == b->cpu },
		{ "period", a->period == b->period },
		{ "values", a->read.nr == b->read.nr &&
			    same_words(a->read.value, b->read.value, a->read.nr) &&
			    same_words(a->read.lost, b->read.lost, a->read.nr) },
		{ "times", is_near(a->read.enabled, b->read.enabled) &&
			   is_near(a->read.running, b->read.running) },
		{ "chain", a->chain_length == b->chain_length &&
			   same_words(a->chain, b->chain, a->chain_length) },
		{ "raw", a->raw_size == b->raw_size },
		{ "branches", a->nr_branches == b->nr_branches &&
			      a->hw_index == b->hw_index &&
			      same_words((void *)a->branches, (void *)b->branches,
					 3 * a->nr_branches) },
		{ "regs_user", a->regs_abi == b->regs_abi &&
			       same_words(a->regs, b->regs,
					  __builtin_popcountll(attr->sample_regs_user)) },
		{ "stack", a->stack_size == b->stack_size &&
			   same_words(a->stack, b->stack, a->stack_size / 8) },
		{ "memory", a->weight == b->weight && a->data_src == b->data_src &&
			    a->transaction == b->transaction },
		{ "regs_intr", a->intr_abi == b->intr_abi &&
			       same_words(a->intr_regs, b->intr_regs,
					  __builtin_popcountll(attr->sample_regs_intr)) },
		{ "cgroup", a->cgroup == b->cgroup },
		{ "page sizes", a->data_page_size == b->data_page_size &&
				a->code_page_size == b->code_page_size },
	};

	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		if (!fields[i].same)
			return fields[i].name;
	return NULL;
}

/* The first rounds have every field, and then each field alone. */
static struct perf_event_attr draw_attr(const char *pmu)
{
	static const uint32_t stack_sizes[] = { 200, 1000, DEEP_DUMP };
	struct perf_event_attr attr = stall_attr(pmu, true);

	attr.sample_period *= 2;
	if (round_number < 3)
		attr.sample_type = ALL_FIELDS;
	else if (round_number < 3 + 24)
		attr.sample_type = 1ULL << (round_number - 3) & ALL_FIELDS;
	else
		attr.sample_type = random_bits() & ALL_FIELDS;
	if (attr.sample_type & PERF_SAMPLE_WEIGHT && random_one_in(2))
		attr.sample_type ^= PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT;
	if (has_branches) {
		attr.sample_type |= PERF_SAMPLE_BRANCH_STACK;
		attr.branch_sample_type = PERF_SAMPLE_BRANCH_ANY |
					  round_number % 2 * PERF_SAMPLE_BRANCH_HW_INDEX;
	}
	if (round_number >= 3)
		attr.read_format = random_bits() & (PERF_FORMAT_MAX - 1);
	else if (round_number)
		attr.read_format |= PERF_FORMAT_GROUP;
	attr.sample_regs_user = random_bits() & REGS_ALL ?: 1;
	attr.sample_regs_intr = random_bits() & REGS_ALL ?: 1;
	attr.sample_stack_user = stack_sizes[(round_number + 2) % 3];
	return attr;
}

static struct sampler open_twin(const struct perf_event_attr *attr, pid_t worker,
				unsigned int pages)
{
	static const enum scope scopes[] = { SCOPE_TASK, SCOPE_CGROUP };
	enum scope scope = scopes[round_number % ARRAY_SIZE(scopes)];
	struct perf_event_attr sibling = user_attr(EV_BRANCHES);
	struct sampler sampler = { .members = 1 };

	sampler.fd = stall_open_event(attr, scope, worker, -1);
	sampler.fds[0] = sampler.fd;
	sampler.id = event_id(sampler.fd);
	sampler.ring = ring_map(sampler.fd, pages);
	if (attr->read_format & PERF_FORMAT_GROUP) {
		sibling.type = attr->type;
		sibling.disabled = 0;
		sibling.use_clockid = attr->use_clockid;
		sibling.clockid = attr->clockid;
		sampler.fds[sampler.members++] = stall_open_event(&sibling, scope, worker,
								  sampler.fd);
	}
	event_enable(sampler.fd);
	return sampler;
}

static void compare(struct sampler *prompt, struct sampler *late, int patience_ms)
{
	const struct perf_event_attr *attr = event_attr(late->fd);
	struct record expected, got;
	const char *field;

	while (sampler_next(prompt, &expected)) {
		if (!wait_until(patience_ms, sampler_next(late, &got))) {
			outcome.missing++;
			patience_ms = 0;
			continue;
		}
		field = has_own_ids(&got, late) ? difference(&expected, &got, attr) : "ids";
		if (field && !outcome.unequal++)
			diag("round %u, sample_type %#llx, sample %" PRIu64 ": %s differs",
			     round_number, attr->sample_type, late->seen.samples, field);
		outcome.pairs++;
		outcome.cut_stacks += got.stack_room < expected.stack_room;
	}
}

static void run_round(const char *pmu)
{
	struct perf_event_attr attr = draw_attr(pmu);
	bool has_stack = attr.sample_type & PERF_SAMPLE_STACK_USER;
	bool ours = !strcmp(pmu, "zenpmu");
	unsigned int pages = has_stack && attr.sample_stack_user == DEEP_DUMP ? 16 :
			     1 + has_branches;
	struct stall stall = stall_start_worker(SCOPE_TASK);
	struct sampler prompt = open_twin(&attr, stall.worker, PROMPT_PAGES);

	stall.sampler = open_twin(&attr, stall.worker, pages);
	stall_run(&stall, run_phases, 3);
	if (ours)
		sampler_await_ring(&stall.sampler, stall.sampler.ring);
	stall_run(&stall, run_phases, 2 * (has_stack ? 100 : 500));

	compare(&prompt, &stall.sampler, ours ? PATIENCE_MS : 0);
	if (ours) {
		outcome.replayed += !!sampler_books(&stall.sampler, "replayed") &&
				    !sampler_books(&prompt, "replayed");
		outcome.omitted += sampler_books(&stall.sampler, "stack_omitted");
	}
	sampler_close(&prompt);
	stall_close(&stall);
}

int main(int argc, char **argv)
{
	unsigned int rounds = argc >= 2 ? atoi(argv[1]) : 0;

	if (!rounds)
		errx(2, "usage: stall_whole ROUNDS [branches]");
	has_branches = argc > 2;
	model_set(MODEL_TURN_US, TURN_US);
	for (; round_number < rounds; round_number++) {
		random_start(round_number);
		run_round("zenpmu");
	}
	diag("%" PRIu64 " pairs, %" PRIu64 " with a cut stack", outcome.pairs,
	     outcome.cut_stacks);
	check_eq(rounds, outcome.replayed, "in each round only the one event's samples wait");
	check_eq(0, outcome.missing, "all of them arrive");
	check_eq(0, outcome.unequal, "each equals its twin, field for field");
	check(outcome.cut_stacks && !outcome.omitted,
	      "stacks are cut to their valid part, and none is omitted");

	outcome = (struct outcome) {};
	round_number = 0;
	run_round("cpu");
	check(outcome.pairs && !outcome.unequal && outcome.missing,
	      "on cpu the twins are equal too, but most are missing");
	model_set(MODEL_TURN_US, 0);
	return check_status();
}
