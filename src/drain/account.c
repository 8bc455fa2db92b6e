// SPDX-License-Identifier: GPL-2.0
/* The bookings that are not on the path of a sample that is emitted at once. */
#include "account.h"

/* A carry is its overflows in the low bits and their weight above: one word. */
#define CARRY_BITS 4
#define CARRY_MASK (BIT_ULL(CARRY_BITS) - 1)

static_assert(ZENPMU_MAX_CARRY <= CARRY_MASK);

void zenpmu_account_time(struct zenpmu_timeline *timeline, u64 time)
{
	if (time)
		*timeline = zenpmu_timeline_with(*timeline, time);
}

void zenpmu_account_queued(struct zenpmu_stream *stream, s64 overflows,
			   s64 weight)
{
	zenpmu_ledger_add(stream->config.ledger, ZENPMU_QUEUED, overflows);
	zenpmu_ledger_add(stream->config.ledger, ZENPMU_PERIOD_QUEUED, weight);
}

void zenpmu_account_dropped(struct zenpmu_stream *stream,
			    enum zenpmu_line reason, struct zenpmu_sum sum)
{
	zenpmu_ledger_drop(stream->config.ledger, reason, sum.overflows,
			   sum.weight);
}

bool zenpmu_account_carry(struct zenpmu_stream *stream, u64 weight)
{
	s64 carry = atomic64_read(&stream->carry);

	if (weight >> (63 - 2 * CARRY_BITS))
		return false;
	do {
		if ((carry & CARRY_MASK) == ZENPMU_MAX_CARRY)
			return false;
	} while (!atomic64_try_cmpxchg(&stream->carry, &carry,
				       carry + (weight << CARRY_BITS) + 1));
	zenpmu_account_queued(stream, 1, weight);
	return true;
}

struct zenpmu_sum zenpmu_account_take_carry(struct zenpmu_stream *stream)
{
	u64 carry = atomic64_xchg(&stream->carry, 0);

	return (struct zenpmu_sum){ carry & CARRY_MASK, carry >> CARRY_BITS };
}

/* It has read as lost since it was queued, and now stays so. */
void zenpmu_account_discard(struct zenpmu_entry *entry)
{
	struct zenpmu_stream *stream = zenpmu_entry_stream(entry);
	struct zenpmu_sum sum = { entry->overflows, entry->weight };
	unsigned long flags;

	raw_spin_lock_irqsave(&stream->lock, flags);
	/* Closing the stream has booked all that it had queued. */
	if (stream->event) {
		zenpmu_account_queued(stream, -sum.overflows, -sum.weight);
		zenpmu_account_dropped(stream, ZENPMU_DROPPED_UNREAD, sum);
	}
	raw_spin_unlock_irqrestore(&stream->lock, flags);
}

static void zenpmu_account_transfer(struct zenpmu_ring *ring,
				    struct zenpmu_stream *stream, s64 overflows,
				    s64 weight)
{
	struct zenpmu_ledger *ledger = stream->config.ledger;

	zenpmu_ledger_add(ledger, ZENPMU_ACCEPTED, overflows);
	zenpmu_ledger_add(ledger, ZENPMU_COUNTED, weight);
	zenpmu_account_queued(stream, overflows, weight);
	if (overflows > 0)
		zenpmu_ledger_add(ledger, ZENPMU_MERGED_ACROSS, overflows);

	/* Merging runs on any CPU, so lost_samples has to follow later. */
	stream->lost_delta += overflows;
	list_move(&stream->unsettled_entry, &ring->unsettled);
}

/*
 * Only streams that are attached to the ring are merged across. A stream is
 * detached, under the ring's lock, before its close books what it has queued.
 */
void zenpmu_account_move(struct zenpmu_ring *ring,
			 const struct zenpmu_entry *entry,
			 struct zenpmu_stream *to)
{
	lockdep_assert_held(&ring->lock);
	zenpmu_account_transfer(ring, zenpmu_entry_stream(entry),
				-(s64)entry->overflows, -entry->weight);
	zenpmu_account_transfer(ring, to, entry->overflows, entry->weight);
}

/*
 * A reader consumes all that it found when it last looked, which is everything
 * or everything but the last batch. So two figures are enough to be exact.
 */
void zenpmu_account_unread(struct zenpmu_ring *ring,
			   struct zenpmu_stream *stream, u64 overflows,
			   unsigned int batch)
{
	struct zenpmu_unread *unread = stream->unread;

	lockdep_assert_held(&ring->lock);
	if (stream->batch != batch && unread[1].overflows) {
		unread[0].overflows += unread[1].overflows;
		unread[0].end = unread[1].end;
		unread[1].overflows = 0;
	}
	stream->batch = batch;
	unread[1].overflows += overflows;
	unread[1].end = zenpmu_ring_head(ring);
	if (list_empty(&stream->unsettled_entry))
		list_add_tail(&stream->unsettled_entry, &ring->unsettled);
}

static bool zenpmu_account_is_read(struct zenpmu_ring *ring,
				   const struct zenpmu_unread *unread)
{
	return unread->overflows &&
	       (s64)(zenpmu_ring_tail(ring) - unread->end) >= 0;
}

/*
 * The list is roughly in the order of the ring, so only its first stream is
 * asked. Once the reader has consumed everything, each is settled in turn.
 */
bool zenpmu_account_must_settle(struct zenpmu_ring *ring)
{
	struct zenpmu_stream *stream;

	lockdep_assert_held(&ring->lock);
	stream = list_first_entry_or_null(&ring->unsettled, typeof(*stream),
					  unsettled_entry);
	return stream &&
	       (stream->lost_delta ||
		zenpmu_account_is_read(ring, &stream->unread[0]) ||
		zenpmu_account_is_read(ring, &stream->unread[1]) ||
		!(stream->unread[0].overflows | stream->unread[1].overflows));
}

void zenpmu_account_settle(struct zenpmu_ring *ring)
{
	struct zenpmu_stream *stream;
	struct zenpmu_unread *unread;

	lockdep_assert_held(&ring->lock);
	stream = list_first_entry(&ring->unsettled, struct zenpmu_stream,
				  unsettled_entry);
	list_del_init(&stream->unsettled_entry);

	for (unread = stream->unread; unread < stream->unread + 2; unread++) {
		if (zenpmu_account_is_read(ring, unread)) {
			stream->lost_delta -= unread->overflows;
			unread->overflows = 0;
		}
		if (unread->overflows)
			list_move_tail(&stream->unsettled_entry,
				       &ring->unsettled);
	}
	zenpmu_account_lost(stream, stream->event, stream->lost_delta);
	stream->lost_delta = 0;
}
