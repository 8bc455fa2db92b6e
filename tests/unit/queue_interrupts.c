// SPDX-License-Identifier: GPL-2.0
/*
 * The producer interrupts the consumer at each of its instructions in turn.
 * The trap flag single-steps the consumer, and SIGTRAP stands for the NMI.
 * The sanitizers would multiply the instructions, and the time by their square.
 *
 * cflags: -O2 -fno-sanitize=all -mno-red-zone
 */
#include <signal.h>
#include <ucontext.h>

#include "oracle.h"

#define TRAP_FLAG	0x100
#define PAYLOAD		2
/* Room for six entries, and a word that makes them straddle the end. */
#define CAPACITY	(6 * (HEADER_WORDS + PAYLOAD) + 1)
/* Enough to fill the queue, and then to be absorbed by it. */
#define FLOOD		20

/* The state that the consumer starts from, and what it does. */
struct situation {
	unsigned int entries, merges;
	bool thinning, merging;
};

static unsigned int steps_left, burst;

static void produce_some(unsigned int overflows)
{
	while (overflows--)
		produce((struct overflow) { 1 + any_below(1000), PAYLOAD, 0, 0 });
}

static void on_step(int signal, siginfo_t *info, void *context)
{
	if (signal != SIGTRAP || info->si_code != TRAP_TRACE || --steps_left)
		return;
	((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
	produce_some(burst);
}

static void single_step(bool on)
{
	barrier();
	__builtin_ia32_writeeflags_u64(on * TRAP_FLAG);
	barrier();
}

static void fill_to(unsigned int entries)
{
	while (!has_entries(entries) && !property_failed)
		produce_some(1);
}

static void arrange(const struct situation *situation)
{
	reset_queue(CAPACITY, true);
	produce_some(1 + any_below(6));
	consume_all();
	/* Each sweep doubles the stride, so that most overflows are skipped. */
	for (int sweep = 0; situation->thinning && sweep < 4; sweep++) {
		fill_to(2);
		zenpmu_queue_merge(&queue, true);
	}
	fill_to(situation->entries);
	for (unsigned int i = 0; i < situation->merges; i++)
		zenpmu_queue_merge(&queue, false);
}

/* Returns false once the consumer is done in fewer than @steps. */
static bool interrupt_after(const struct situation *situation,
			    unsigned int steps)
{
	struct output output;

	arrange(situation);
	steps_left = steps;
	single_step(true);
	if (situation->merging)
		zenpmu_queue_merge(&queue, true);
	else
		take(&output);
	single_step(false);

	if (!situation->merging)
		verify(&output);
	/* What it leaves has to be fit for more of both. */
	if (any_below(2)) {
		produce_some(2);
		if (has_entries(2))
			zenpmu_queue_merge(&queue, true);
	}
	consume_all();
	return !steps_left && !property_failed;
}

static void interrupt_everywhere(struct situation situation)
{
	unsigned int steps;

	for (burst = 1; burst <= FLOOD; burst *= FLOOD) {
		for (steps = 1; interrupt_after(&situation, steps); steps++)
			;
		printf("# a burst of %u at each of %u instructions\n", burst,
		       steps);
		expect(steps > 50);
	}
}

static void taking_the_last(void)
{
	interrupt_everywhere((struct situation) { .entries = 1 });
	interrupt_everywhere((struct situation) { 1, .thinning = true });
}

static void taking_from_a_full_queue(void)
{
	interrupt_everywhere((struct situation) { .entries = 6 });
}

static void taking_during_a_sweep(void)
{
	interrupt_everywhere((struct situation) { .entries = 3, .merges = 1 });
}

static void merging_the_last_pair(void)
{
	interrupt_everywhere((struct situation) { 2, .merging = true });
}

static void ending_on_an_odd_entry(void)
{
	interrupt_everywhere((struct situation) { 3, 1, .merging = true });
}

int main(void)
{
	static const struct property properties[] = {
		{ "an NMI anywhere in taking the last entry", taking_the_last },
		{ "in taking from a full queue", taking_from_a_full_queue },
		{ "in taking during a sweep", taking_during_a_sweep },
		{ "in merging the last pair", merging_the_last_pair },
		{ "in ending a sweep on an odd entry", ending_on_an_odd_entry },
	};

	sigaction(SIGTRAP, &(struct sigaction) {
		.sa_sigaction = on_step,
		.sa_flags = SA_SIGINFO,
	}, NULL);
	return run_properties(properties, ARRAY_SIZE(properties));
}
