// SPDX-License-Identifier: GPL-2.0
/*
 * An ordinary user profiles a task with random fields and skid, on a CPU where
 * one of root's runs too. The reader stalls, so that samples are direct, queued
 * and merged, and the task overfills the ring, so that a LOST record is due.
 */
#include <asm/perf_regs.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/books.h"
#include "lib/check.h"
#include "lib/child.h"
#include "lib/counting.h"
#include "lib/model.h"
#include "lib/random.h"
#include "lib/stall.h"

#define STRANGERS_PHASE	0
#define OWN_PHASE	1
#define MAX_SKID	8000
#define QUIET_MS	12

#define OPTIONAL_FIELDS	(PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN | \
			 PERF_SAMPLE_ADDR | PERF_SAMPLE_RAW | \
			 PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC | \
			 PERF_SAMPLE_TRANSACTION | PERF_SAMPLE_DATA_PAGE_SIZE)
#define REGISTER_FIELDS	(PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR | \
			 PERF_SAMPLE_STACK_USER)

static struct findings {
	uint64_t kernel_addresses, foreign_ids, foreign_samples;
	uint64_t samples, at_entry, lost_ahead_of_replay;
	pid_t task;	/* that runs the job: the worker, or its child */
} *found;

static unsigned int round_number;

/* The kernel's data and text, but no small negative number and no bit mask. */
static bool looks_like_kernel(uint64_t word)
{
	return (word > 0xffff800000000000 && word < 0xffffff0000000000) ||
	       (word > 0xffffffff80000000 && word < 0xffffffffff000000);
}

static bool is_own(uint32_t id, const struct stall *stall)
{
	return id == (uint32_t)stall->worker || id == (uint32_t)found->task ||
	       id == 0 || id == -1U;
}

static void inspect(const struct record *record, const struct stall *stall)
{
	const uint64_t *word = record->body;

	for (size_t i = 0; i < record->size / sizeof(*word) - 1; i++) {
		if (looks_like_kernel(word[i]) && !found->kernel_addresses++)
			diag("round %u: word %zu of a record of type %u is %#"
			     PRIx64, round_number, i, record->type, word[i]);
	}
	if (!(is_own(record->pid, stall) && is_own(record->tid, stall)) &&
	    !found->foreign_ids++)
		diag("round %u: a record of type %u names task %u",
		     round_number, record->type, record->tid);

	/* The event is disabled by now, so whatever follows one is a replay. */
	found->lost_ahead_of_replay += record->type == PERF_RECORD_LOST;
	if (record->type != PERF_RECORD_SAMPLE)
		return;
	found->samples++;
	found->kernel_addresses += (record->misc &
		PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;
	found->foreign_samples += phase_at(record->ip) == STRANGERS_PHASE;
	found->at_entry += phase_at(record->ip) < 0;
}

static bool read_some(struct stall *stall)
{
	struct record record;
	bool any = false;

	for (; ring_next(stall->sampler.ring, &record); any = true)
		inspect(&record, stall);
	return any;
}

/* The kernel is never further away than a long skid. */
static void work_near_kernel(uint64_t periods)
{
	found->task = getpid();
	for (uint64_t i = 0; i < periods * 8; i++) {
		phases[OWN_PHASE](usual_period() / 8);
		getppid();
	}
	overfill_with_renames();
}

static struct perf_event_attr draw_attr(void)
{
	struct perf_event_attr attr = stall_attr("zenpmu", false);

	attr.sample_type |= random_bits() & OPTIONAL_FIELDS;
	if (round_number % 4 >= 2)
		attr.sample_type |= random_bits() & REGISTER_FIELDS;
	else
		attr.sample_type |= PERF_SAMPLE_PERIOD | PERF_SAMPLE_CALLCHAIN;
	attr.sample_regs_user = REGS_ALL;
	attr.sample_regs_intr = REGS_ALL;
	attr.sample_stack_user = 64;
	attr.exclude_callchain_kernel = 1;
	attr.comm = 1;
	return attr;
}

static void profile(void)
{
	enum scope scope = round_number % 2 ? SCOPE_INHERITED : SCOPE_TASK;
	struct stall stall = stall_open(draw_attr(), scope);

	stall_read(&stall);
	stall_through(&stall, work_near_kernel, RINGFUL);
	while (wait_until(QUIET_MS, read_some(&stall)))
		;
	stall_close(&stall);
}

static void be_a_stranger(void)
{
	pin_to_cpu(WORKER_CPU);
	for (;;)
		phases[STRANGERS_PHASE](UINT64_MAX);
}

int main(int argc, char **argv)
{
	uint64_t skid = model_get(MODEL_SKID), replayed = ledger("replayed");
	uint64_t merged = ledger("merged");
	unsigned int rounds = argc == 2 ? atoi(argv[1]) : 0;
	pid_t stranger;

	if (!rounds)
		errx(2, "usage: isolate_samples ROUNDS");
	found = shared_memory(sizeof(*found));
	stranger = start_child(be_a_stranger);
	for (; round_number < rounds; round_number++) {
		random_start(round_number);
		model_set(MODEL_SKID, MAX_SKID / 2 + random_below(MAX_SKID / 2));
		run_as(NOBODY, profile);
	}
	model_set(MODEL_SKID, skid);
	stop_child(stranger);

	replayed = ledger("replayed") - replayed;
	merged = ledger("merged") - merged;
	diag("%" PRIu64 " samples, %" PRIu64 " at a kernel entry, %" PRIu64
	     " replayed, %" PRIu64 " merged",
	     found->samples, found->at_entry, replayed, merged);
	check(found->samples > replayed && replayed && merged && found->at_entry,
	      "samples were direct, replayed and merged, and some skidded");
	check(found->lost_ahead_of_replay, "a LOST record went ahead of a replay");
	check_eq(0, found->kernel_addresses, "no record has a kernel address");
	check_eq(0, found->foreign_ids, "none names another task");
	check_eq(0, found->foreign_samples, "no sample is of another task");
	return check_status();
}
