/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The backlog's queue: entries of any size in a circle of words, which are
 * merged in place when they crowd it. Pure, so that the unit tests can walk it.
 *
 * There is one producer and one consumer, never on two CPUs at once. The
 * producer may interrupt the consumer anywhere, as an NMI does; the consumer
 * never interrupts the producer. Every call does a bounded amount of work.
 *
 * An entry does not store its weight but the running total up to itself. An
 * overflow that is skipped, or an entry that is merged away, thereby passes to
 * a neighbour, and no weight can be lost on the way.
 */
#ifndef ZENPMU_QUEUE_H
#define ZENPMU_QUEUE_H

#include <linux/compiler.h>
#include <linux/types.h>

#define ZENPMU_QUEUE_KEYS 128

/* Some overflows, and the events that they stand for. */
struct zenpmu_sum {
	u64 overflows;
	u64 weight;
};

/* A piece of an entry's payload. */
struct zenpmu_part {
	const void *data;
	u32 words;
};

struct zenpmu_offer {
	u64 weight;
	u32 bytes;	/* the room that it will take in the ring */
	u32 key;	/* who and where; merging keeps each key's share */
	const struct zenpmu_part *parts;
	unsigned int nr_parts;
};

struct zenpmu_queue {
	u64 *words;
	u32 capacity;
	bool may_merge;

	/* The producer's, except that the end of a sweep pulls @head back. */
	u64 head;
	struct zenpmu_sum offered;
	u64 entries_in, bytes_in;
	u64 next_capture;	/* the total weight at which thinning keeps one */
	u32 producer_seed;

	/* The consumer's. */
	u64 tail;
	struct zenpmu_sum taken;
	u64 entries_out, bytes_out;
	u32 stride;	/* one overflow in so many is captured */
	u32 consumer_seed;
	bool sealed;	/* the last entry is leaving and takes no more weight */

	/*
	 * A sweep merges neighbours from the oldest on. What lies before @write
	 * is done, what lies from @read on is to do, and between is a gap.
	 */
	bool sweeping;
	u64 write, read;
	u64 swept_weight;		/* the running total at @write */
	s64 owed[ZENPMU_QUEUE_KEYS];	/* weight that merging took from a key */
};

static inline u64 zenpmu_queue_entries(const struct zenpmu_queue *q)
{
	return READ_ONCE(q->entries_in) - READ_ONCE(q->entries_out);
}

/* The room that all entries will take in the ring. */
static inline u64 zenpmu_queue_bytes(const struct zenpmu_queue *q)
{
	return READ_ONCE(q->bytes_in) - READ_ONCE(q->bytes_out);
}

static inline bool zenpmu_queue_is_thinning(const struct zenpmu_queue *q)
{
	return READ_ONCE(q->stride) > 1;
}

void zenpmu_queue_init(struct zenpmu_queue *q, u64 *words, u32 capacity,
		       bool may_merge, u32 seed);

/*
 * The producer. Each returns whether the queue took the overflow, as an entry
 * or as weight for a neighbour. Try to skip first, which saves the capture.
 */
bool zenpmu_queue_skip(struct zenpmu_queue *q, u64 weight);
bool zenpmu_queue_push(struct zenpmu_queue *q, const struct zenpmu_offer *offer);

/*
 * The consumer, when there are entries. Peeking copies the oldest payload and
 * says what it stands for; pass that to the pop which must follow.
 */
u32 zenpmu_queue_oldest_bytes(const struct zenpmu_queue *q);
struct zenpmu_sum zenpmu_queue_peek(struct zenpmu_queue *q, u64 *payload);
void zenpmu_queue_pop(struct zenpmu_queue *q, struct zenpmu_sum sum);

/* Whether merging is due. It leaves the producer a quarter to go on with. */
bool zenpmu_queue_is_crowded(const struct zenpmu_queue *q);

/* Merges one pair of two or more entries. A sweep that it begins may @thin. */
void zenpmu_queue_merge(struct zenpmu_queue *q, bool thin);
void zenpmu_queue_stop_thinning(struct zenpmu_queue *q);

#endif
