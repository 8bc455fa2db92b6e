/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A queue beside a plain list of all that it accepted. Whatever comes out has
 * to stand for the next few overflows on the list, with exactly their weight,
 * and to carry the untouched payload of one of them.
 */
#ifndef UNIT_ORACLE_H
#define UNIT_ORACLE_H

#include "../../src/sampling/queue.c"
#include "property.h"

#define MAX_OVERFLOWS	(1 << 20)
#define MAX_PAYLOAD	40

struct overflow {
	u64 weight;
	u32 words;			/* of payload, at least 1 */
	u32 key;
	unsigned int label;		/* the test's own; the queue never sees it */
};

static struct zenpmu_queue queue;
static struct overflow accepted[MAX_OVERFLOWS];
static u64 nr_accepted, nr_taken;

/* Its own allocation, so that the sanitizer guards both ends. */
static inline void reset_queue(u32 capacity, bool may_merge)
{
	free(queue.words);
	zenpmu_queue_init(&queue, malloc(capacity * sizeof(u64)), capacity,
			  may_merge, any_u64());
	nr_accepted = 0;
	nr_taken = 0;
}

static inline u32 ring_bytes(const struct overflow *overflow)
{
	return 8 * overflow->words + 16;
}

static inline u64 payload_word(u64 serial, u32 index)
{
	return serial + ((u64)index << 32);
}

static inline bool push(const struct overflow *overflow)
{
	u32 split = nr_accepted % (overflow->words + 1);
	u64 payload[MAX_PAYLOAD];
	const struct zenpmu_part parts[] = {
		{ payload, split },
		{ payload + split, overflow->words - split },
	};

	for (u32 i = 0; i < overflow->words; i++)
		payload[i] = payload_word(nr_accepted, i);
	return zenpmu_queue_push(&queue, &(struct zenpmu_offer) {
		overflow->weight, ring_bytes(overflow), overflow->key,
		parts, ARRAY_SIZE(parts),
	});
}

/* As the NMI does. Returns whether the queue accepted it. */
static inline bool produce(struct overflow overflow)
{
	if (!zenpmu_queue_skip(&queue, overflow.weight) && !push(&overflow))
		return false;
	accepted[nr_accepted++] = overflow;
	return true;
}

struct output {
	u32 bytes;
	struct zenpmu_sum sum;
	u64 payload[MAX_PAYLOAD];
};

static inline void take(struct output *output)
{
	output->bytes = zenpmu_queue_oldest_bytes(&queue);
	output->sum = zenpmu_queue_peek(&queue, output->payload);
	zenpmu_queue_pop(&queue, output->sum);
}

/* Returns the overflow whose payload came out. */
static inline const struct overflow *verify(const struct output *output)
{
	u64 serial = output->payload[0], weight = 0;

	if (!expect(output->sum.overflows <= nr_accepted - nr_taken) ||
	    !expect(serial - nr_taken < output->sum.overflows))
		return accepted;
	for (u64 n = output->sum.overflows; n; n--)
		weight += accepted[nr_taken++].weight;
	expect(output->sum.weight == weight);
	expect(output->bytes == ring_bytes(&accepted[serial]));
	for (u32 i = 0; i < accepted[serial].words; i++)
		expect(output->payload[i] == payload_word(serial, i));
	return &accepted[serial];
}

/* Returns the overflow, with the weight of all that it stands for. */
static inline struct overflow consume(void)
{
	struct overflow overflow;
	struct output output;

	take(&output);
	overflow = *verify(&output);
	overflow.weight = output.sum.weight;
	return overflow;
}

static inline bool has_entries(u64 least)
{
	return !property_failed && zenpmu_queue_entries(&queue) >= least;
}

/* Nothing may stay behind, and the announced room has to be the true one. */
static inline void consume_all(void)
{
	u64 bytes = zenpmu_queue_bytes(&queue);

	while (has_entries(1)) {
		struct overflow overflow = consume();

		bytes -= ring_bytes(&overflow);
	}
	expect(nr_taken == nr_accepted);
	expect(!bytes && !zenpmu_queue_bytes(&queue));
	expect(!words_used(&queue) && !zenpmu_queue_is_thinning(&queue));
}

static inline struct overflow any_overflow(u32 max_words)
{
	return (struct overflow) {
		.weight = any_below(10) ? any_magnitude(47) : 0,
		.words = 1 + any_below(max_words),
		.key = any_magnitude(32),
	};
}

#endif
