// SPDX-License-Identifier: GPL-2.0
/* The backlog's queue keeps order and weight under any sequence of calls. */
#include "oracle.h"

#define QUEUES	300
#define STEPS	2000

static u32 any_capacity(void)
{
	return 8 + any_magnitude(11);
}

static void random_step(unsigned int percent_produced, bool may_merge)
{
	if (any_below(100) < percent_produced)
		produce(any_overflow(MAX_PAYLOAD));
	else if (may_merge && has_entries(2) && any_below(2))
		zenpmu_queue_merge(&queue, any_below(2));
	else if (!any_below(20))
		zenpmu_queue_stop_thinning(&queue);
	else if (has_entries(1))
		consume();
}

static void random_calls(void)
{
	for (int i = 0; i < QUEUES; i++) {
		unsigned int percent_produced = 30 + any_below(70);

		reset_queue(any_capacity(), true);
		for (int step = 0; step < STEPS; step++)
			random_step(percent_produced, true);
		consume_all();
	}
}

static void plain_fifo(void)
{
	for (int i = 0; i < QUEUES; i++) {
		u64 used = 0;

		reset_queue(any_capacity(), false);
		for (int step = 0; step < STEPS; step++) {
			struct overflow overflow = any_overflow(MAX_PAYLOAD);
			u64 size = HEADER_WORDS + overflow.words;
			bool fits = used + size <= queue.capacity;

			expect(produce(overflow) == fits);
			used += fits ? size : 0;
			expect(zenpmu_queue_entries(&queue) ==
			       nr_accepted - nr_taken);
			expect(!zenpmu_queue_is_crowded(&queue));
			if (has_entries(1) && any_below(2))
				used -= HEADER_WORDS + consume().words;
		}
		consume_all();
	}
}

/* Even if the consumer never runs. */
static void weights_are_never_refused(void)
{
	for (int i = 0; i < QUEUES; i++) {
		reset_queue(HEADER_WORDS + MAX_PAYLOAD + any_capacity(), true);
		for (int step = 0; step < STEPS; step++)
			expect(produce(any_overflow(MAX_PAYLOAD)));
		consume_all();
	}
}

static void merging_makes_room(void)
{
	for (int i = 0; i < QUEUES; i++) {
		u64 merges = 0, entries;

		reset_queue(1024 + any_capacity(), true);
		while (!zenpmu_queue_is_crowded(&queue))
			produce(any_overflow(MAX_PAYLOAD));
		entries = zenpmu_queue_entries(&queue);
		while (zenpmu_queue_is_crowded(&queue) &&
		       expect(merges++ <= entries / 2))
			zenpmu_queue_merge(&queue, true);
		expect(zenpmu_queue_entries(&queue) == (entries + 1) / 2);
		expect(zenpmu_queue_is_thinning(&queue));

		while (has_entries(2) && expect(merges++ < 2 * entries))
			zenpmu_queue_merge(&queue, false);
		consume_all();
	}
}

int main(void)
{
	static const struct property properties[] = {
		{ "weight, order and payloads survive random calls",
		  random_calls },
		{ "without merging it is a FIFO that refuses only when full",
		  plain_fifo },
		{ "with merging it refuses nothing", weights_are_never_refused },
		{ "a sweep halves it, and sweeps can leave a single entry",
		  merging_makes_room },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
