/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Booking what becomes of a sample: in the ledger, and in the event's
 * lost_samples, which is what PERF_FORMAT_LOST reads.
 *
 * A sample reads as lost for as long as it waits, because perf asks for that
 * figure before it closes the event and so before we know that it has left.
 *
 * The core's output routine returns nothing; that it has refused a record shows
 * only in lost_samples. So our own changes to that are noted in @explained too.
 * The two cannot change as one, and a writer on another CPU could take the
 * difference for a refusal. Hence we change them only on the ring's CPU, with
 * interrupts off.
 */
#ifndef ZENPMU_ACCOUNT_H
#define ZENPMU_ACCOUNT_H

#include "ring.h"
#include "stream.h"

/*
 * The most overflows that are left to a stream's next sample. That sample has
 * nothing to do with what ran before it, and a whole stall's weight on it would
 * mislead more than a reported loss does.
 */
#define ZENPMU_MAX_CARRY	15

/* Some overflows, and the sum of their periods. */
struct zenpmu_sum {
	u64 overflows;
	u64 weight;
};

static inline void zenpmu_account_lost(struct zenpmu_stream *stream,
				       struct perf_event *parent, s64 samples)
{
	lockdep_assert_irqs_disabled();
	atomic64_add(samples, &parent->lost_samples);
	atomic64_add(samples, &stream->explained);
}

/* The losses that the core has counted and we have not put down to anything. */
static __always_inline u64 zenpmu_account_refusals(struct zenpmu_stream *stream,
						   struct perf_event *parent)
{
	u64 explained, lost;

	/* An NMI that queues a sample between the two loads moves both. */
	do {
		explained = atomic64_read(&stream->explained);
		lost = atomic64_read(&parent->lost_samples);
	} while (explained != atomic64_read(&stream->explained));
	return lost - explained;
}

/* These three leave lost_samples alone. @time is the sample's, or 0. */
static __always_inline void zenpmu_account_emitted(struct zenpmu_stream *stream,
						   struct zenpmu_sum sum,
						   u64 time)
{
	struct zenpmu_stream_stats *stats = stream->config.stats;
	struct zenpmu_ledger *ledger = stream->config.ledger;

	zenpmu_ledger_add(ledger, ZENPMU_EMITTED, 1);
	zenpmu_ledger_add(ledger, ZENPMU_PERIOD_EMITTED, sum.weight);
	if (unlikely(sum.overflows > 1))
		zenpmu_ledger_add(ledger, ZENPMU_MERGED, sum.overflows - 1);
	if (unlikely(!READ_ONCE(stats->first_sample_time)))
		WRITE_ONCE(stats->first_sample_time, time);
	WRITE_ONCE(stats->last_sample_time, time);
}

/* Marks @time in one of the stream's timelines, unless it is 0. NMI-safe. */
void zenpmu_account_time(struct zenpmu_timeline *timeline, u64 time);

void zenpmu_account_queued(struct zenpmu_stream *stream, s64 overflows,
			   s64 weight);
void zenpmu_account_dropped(struct zenpmu_stream *stream,
			    enum zenpmu_line reason, struct zenpmu_sum sum);

/*
 * Leaves an overflow that has found no memory to the stream's next sample, as
 * queued. Returns false if too many are left so already. NMI-safe, as is taking
 * them, after which they are still booked as queued.
 */
bool zenpmu_account_carry(struct zenpmu_stream *stream, u64 weight);
struct zenpmu_sum zenpmu_account_take_carry(struct zenpmu_stream *stream);

/* Books a waiting sample that will never be read. Takes stream->lock. */
void zenpmu_account_discard(struct zenpmu_entry *entry);

/*
 * The rest needs ring->lock, and streams that are attached to the ring.
 *
 * Books @entry's overflows to @to from now on, since one of that stream's
 * samples is to stand for them.
 */
void zenpmu_account_move(struct zenpmu_ring *ring,
			 const struct zenpmu_entry *entry,
			 struct zenpmu_stream *to);

/*
 * Overflows that were queued are in the ring, as part of @batch. They go on
 * reading as lost until the reader has consumed them.
 */
void zenpmu_account_unread(struct zenpmu_ring *ring,
			   struct zenpmu_stream *stream, u64 overflows,
			   unsigned int batch);

/* Brings lost_samples up to date, for one stream a call, on the ring's CPU. */
bool zenpmu_account_must_settle(struct zenpmu_ring *ring);
void zenpmu_account_settle(struct zenpmu_ring *ring);

#endif
