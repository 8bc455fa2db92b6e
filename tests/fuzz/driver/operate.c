// SPDX-License-Identifier: GPL-2.0
/* Choosing an operation, and the tally of what has been done. */
#include <err.h>
#include <inttypes.h>
#include <stdatomic.h>

#include "../../progs/lib/stall.h"
#include "../../progs/lib/work.h"
#include "fuzz.h"

#define MAX_KINDS 64

struct tally {
	_Atomic uint64_t tried, ns;
	_Atomic uint64_t succeeded[2];	/* by is_root */
};

struct kind {
	const struct operation *operation;
	bool is_supervisors;
	struct tally *tally;
};

__thread enum role role;
__thread struct slot slots[SLOTS];

static struct kind kinds[MAX_KINDS];
static unsigned int nr_kinds, max_weight[2];

static void add_kinds(const struct operation *operation, bool is_supervisors,
		      struct tally *tallies)
{
	for (; operation->name; operation++, nr_kinds++) {
		if (nr_kinds == MAX_KINDS)
			errx(1, "more than %d kinds of operation", MAX_KINDS);
		kinds[nr_kinds] = (struct kind){
			operation, is_supervisors, &tallies[nr_kinds]
		};
		if (operation->weight > max_weight[is_supervisors])
			max_weight[is_supervisors] = operation->weight;
	}
}

void operate_init(void)
{
	struct tally *tallies = shared_memory(MAX_KINDS * sizeof(*tallies));

	add_kinds(event_operations, false, tallies);
	add_kinds(refusal_operations, false, tallies);
	add_kinds(ring_operations, false, tallies);
	add_kinds(task_operations, false, tallies);
	add_kinds(book_operations, false, tallies);
	add_kinds(machine_operations, true, tallies);
}

static enum needs offered_by(const struct slot *slot)
{
	return (slot->fd ? NEEDS_EVENT : 0) |
	       (slot->fd && slot->attr.sample_period ? NEEDS_SAMPLER : 0) |
	       (slot->control ? NEEDS_MAPPING : 0) |
	       (slot->control && slot->writable ? NEEDS_WRITABLE : 0) |
	       (is_root ? NEEDS_ROOT : 0) |
	       (role == WORKER ? NEEDS_WORKER : 0);
}

static struct slot *slot_for(const struct operation *operation)
{
	unsigned int first = random_below(SLOTS);

	for (unsigned int i = 0; i < SLOTS; i++) {
		struct slot *slot = &slots[(first + i) % SLOTS];

		if (!(operation->needs & ~offered_by(slot)))
			return slot;
	}
	return NULL;
}

/* A kind that has yet to succeed is favoured, so that a short run has all. */
static bool is_drawn(const struct kind *kind)
{
	bool supervises = role == SUPERVISOR;

	if (kind->is_supervisors != supervises)
		return false;
	if (!kind->tally->succeeded[is_root] && random_one_in(2))
		return true;
	return random_below(max_weight[supervises]) < kind->operation->weight;
}

void operate(void)
{
	const struct kind *kind;
	struct slot *slot;
	uint64_t start;

	do {
		kind = &kinds[random_below(nr_kinds)];
		slot = is_drawn(kind) ? slot_for(kind->operation) : NULL;
	} while (!slot);

	start = now_ns();
	kind->tally->succeeded[is_root] += kind->operation->run(slot);
	kind->tally->tried++;
	kind->tally->ns += now_ns() - start;
}

uint64_t operations_done(void)
{
	uint64_t done = 0;

	for (unsigned int i = 0; i < nr_kinds; i++)
		done += kinds[i].tally->tried;
	return done;
}

bool all_kinds_succeeded(void)
{
	for (const struct kind *kind = kinds; kind < kinds + nr_kinds; kind++) {
		bool root_only = kind->is_supervisors ||
				 kind->operation->needs & NEEDS_ROOT;

		if (!kind->tally->succeeded[true] ||
		    (!root_only && !kind->tally->succeeded[false]))
			return false;
	}
	return true;
}

void report_operations(void)
{
	diag("%-18s %8s %8s %8s %8s", "operation", "tried", "root ok",
	     "user ok", "ms");
	for (const struct kind *kind = kinds; kind < kinds + nr_kinds; kind++)
		diag("%-18s %8" PRIu64 " %8" PRIu64 " %8" PRIu64 " %8llu",
		     kind->operation->name, kind->tally->tried,
		     kind->tally->succeeded[true],
		     kind->tally->succeeded[false],
		     kind->tally->ns / NSEC_PER_MSEC);
	diag("%-18s %8" PRIu64, "all", operations_done());
}
