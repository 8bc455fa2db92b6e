// SPDX-License-Identifier: GPL-2.0
/*
 * The producer: what becomes of a sample at its overflow. This runs in the NMI,
 * so it takes no lock and allocates nothing.
 */
#include <zenpmu/compat.h>
#include <zenpmu/params.h>

#include "account.h"
#include "backlog.h"
#include "capture.h"
#include "mapping.h"
#include "pass.h"
#include "poll.h"

/* No sample_type: the output routine overwrites it. */
#define NOT_OUTPUT U64_MAX

/* An overflow on its way. */
struct zenpmu_overflow {
	struct zenpmu_stream *stream;
	struct perf_event *event, *parent;
	struct zenpmu_ring *ring; /* NULL if it is not known */
	struct perf_sample_data *data;
	struct pt_regs *regs;
};

static __always_inline struct perf_event *
zenpmu_overflow_parent(struct perf_event *event)
{
	return event->parent ?: event;
}

/*
 * Has the worker attach the stream to its new ring. If that ring is known
 * through another stream, it can be used meanwhile: perf record -p has an event
 * for each thread in one ring, and a thread's first sample may come in
 * mid-stall.
 */
static noinline struct zenpmu_ring *
zenpmu_overflow_new_ring(struct zenpmu_stream *stream,
			 struct perf_event *parent)
{
	struct zenpmu_ring_key key = {
		.rb = READ_ONCE(parent->rb),
		.mm = READ_ONCE(stream->mm),
		.task = stream->task,
		.cpu = parent->cpu,
	};
	struct zenpmu_ring *ring = key.rb ? zenpmu_mapping_lookup(&key) : NULL;

	if ((ring || rcu_access_pointer(stream->ring) ||
	     key.rb != READ_ONCE(stream->seen_rb)) &&
	    !READ_ONCE(stream->must_look)) {
		WRITE_ONCE(stream->must_look, true);
		irq_work_queue(&stream->look_irq_work);
	}
	return ring;
}

static __always_inline struct zenpmu_ring *
zenpmu_overflow_ring(struct zenpmu_stream *stream, struct perf_event *parent)
{
	struct zenpmu_ring *ring = zenpmu_dereference(stream->ring);

	if (likely(ring && zenpmu_ring_is(ring, READ_ONCE(parent->rb))))
		return ring;
	return zenpmu_overflow_new_ring(stream, parent);
}

static noinline void zenpmu_overflow_book_drop(struct zenpmu_stream *stream,
					       struct perf_event *parent,
					       enum zenpmu_line reason,
					       struct zenpmu_sum sum)
{
	zenpmu_account_dropped(stream, reason, sum);
	zenpmu_account_time(&stream->config.stats->lost_at, parent->clock());
}

static void zenpmu_overflow_drop(const struct zenpmu_overflow *o,
				 enum zenpmu_line reason, struct zenpmu_sum sum)
{
	zenpmu_overflow_book_drop(o->stream, o->parent, reason, sum);
	zenpmu_account_lost(o->stream, o->parent, sum.overflows);
}

/* Books a sample that the core was given. @refusals is from before that. */
static __always_inline void
zenpmu_overflow_book(const struct zenpmu_overflow *o, struct zenpmu_sum sum,
		     u64 refusals, u64 time)
{
	struct zenpmu_stream *stream = o->stream;

	/*
	 * A kernel user's handler takes the sample itself, and needs no ring.
	 */
	if (unlikely(o->ring ? !o->ring->size : !READ_ONCE(o->parent->rb)) &&
	    !zenpmu_is_kernel_event(o->parent)) {
		zenpmu_account_dropped(stream, ZENPMU_DROPPED_NO_RING, sum);
		if (!stream->config.needs_no_ring)
			zenpmu_account_lost(stream, o->parent, sum.overflows);
	} else if (unlikely(zenpmu_account_refusals(stream, o->parent) !=
			    refusals)) {
		/*
		 * The core has counted one record, which may have stood for
		 * more.
		 */
		atomic64_inc(&stream->explained);
		zenpmu_account_lost(stream, o->parent, sum.overflows - 1);
		zenpmu_overflow_book_drop(stream, o->parent,
					  ZENPMU_DROPPED_RING_FULL, sum);
	} else {
		zenpmu_account_emitted(stream, sum, time);
	}
}

static void zenpmu_overflow_filtered(struct zenpmu_stream *stream,
				     struct zenpmu_sum sum)
{
	zenpmu_ledger_add(stream->config.ledger, ZENPMU_FILTERED,
			  sum.overflows);
	zenpmu_ledger_add(stream->config.ledger, ZENPMU_PERIOD_FILTERED,
			  sum.weight);
}

/* Makes the sample stand for the overflows before it that found no memory. */
static noinline u64 zenpmu_overflow_take_carry(const struct zenpmu_overflow *o)
{
	struct zenpmu_sum carry = zenpmu_account_take_carry(o->stream);

	zenpmu_account_queued(o->stream, -carry.overflows, -carry.weight);
	zenpmu_account_lost(o->stream, o->parent, -carry.overflows);
	o->data->period += carry.weight;
	return carry.overflows;
}

/* Hands the sample to the core, as mainline's driver would. */
static __always_inline void
zenpmu_overflow_emit(const struct zenpmu_overflow *o, bool takes_carry)
{
	struct zenpmu_stream *stream = o->stream;
	struct perf_sample_data *data = o->data;
	struct zenpmu_sum sum = { .overflows = 1 };
	bool is_timed;
	u64 refusals;

	if (unlikely(atomic64_read(&stream->carry)) && takes_carry)
		sum.overflows += zenpmu_overflow_take_carry(o);
	sum.weight = data->period;
	if (zenpmu_knob_take(&stream->config.knobs[ZENPMU_FAIL_EMIT])) {
		zenpmu_overflow_drop(o, ZENPMU_DROPPED_EMIT_FAILED, sum);
		return;
	}

	refusals = zenpmu_account_refusals(stream, o->parent);
	data->type = NOT_OUTPUT;
	stream->output(o->event, data, o->regs);
	is_timed = data->type != NOT_OUTPUT && data->type & PERF_SAMPLE_TIME;
	zenpmu_overflow_book(o, sum, refusals, is_timed ? data->time : 0);
}

/* Whoever waits for a signal or a verdict wants the sample there with it. */
static bool zenpmu_overflow_is_urgent(const struct zenpmu_overflow *o)
{
	return READ_ONCE(o->parent->fasync) || READ_ONCE(o->event->prog) ||
	       atomic_read(&o->event->event_limit) || o->event->pending_disable;
}

/*
 * Returns whether there was room. *@needs_pass is set if a pass should run
 * soon.
 */
static bool zenpmu_overflow_queue(const struct zenpmu_overflow *o,
				  struct zenpmu_backlog *backlog,
				  const struct zenpmu_capture *capture,
				  bool *needs_pass)
{
	const u32 header_bytes = sizeof(struct perf_event_header);
	struct zenpmu_queue *q = &backlog->queue;
	struct zenpmu_stream *stream = o->stream;
	struct zenpmu_entry *entry;

	zenpmu_queue_begin(q);
	entry = zenpmu_queue_reserve(q, capture->bytes - header_bytes);
	if (entry) {
		zenpmu_capture_write(capture, stream, entry);
		if (entry->record_bytes < capture->bytes)
			zenpmu_queue_shorten(q, entry,
					     entry->record_bytes - header_bytes);

		entry->overflows = 1;
		if (unlikely(atomic64_read(&stream->carry)))
			entry->overflows += zenpmu_overflow_take_carry(o);
		entry->weight = o->data->period;
		entry->key = &stream->key;
		/*
		 * Before it is published: a pass on another CPU may undo these
		 * at once.
		 */
		refcount_inc(&stream->refs);
		zenpmu_account_queued(stream, entry->overflows, entry->weight);
		zenpmu_account_lost(stream, o->parent, entry->overflows);
	}
	*needs_pass |= zenpmu_queue_spare_pages(q) <
		       READ_ONCE(backlog->low_spare);
	zenpmu_queue_end(q);
	return entry;
}

/* The sample should have waited, and there is no memory for it. */
static void zenpmu_overflow_no_memory(const struct zenpmu_overflow *o,
				      u32 bytes, bool waiting)
{
	struct zenpmu_stream *stream = o->stream;
	struct zenpmu_sum sum = { 1, o->data->period };

	if (!waiting && zenpmu_ring_fill(o->ring) + bytes < o->ring->size) {
		zenpmu_overflow_emit(o, true);
	} else if (stream->key.allowed &&
		   zenpmu_account_carry(stream, sum.weight)) {
		zenpmu_account_lost(stream, o->parent, 1);
		WRITE_ONCE(stream->config.stats->merge_causes,
			   stream->config.stats->merge_causes |
				   ZENPMU_MERGED_FOR_MEMORY);
	} else if (waiting) {
		zenpmu_overflow_drop(o, ZENPMU_DROPPED_BACKLOG_FULL, sum);
		atomic64_inc(&o->ring->lost);
	} else {
		/* The core refuses it, and will say so in a LOST record. */
		zenpmu_overflow_emit(o, false);
	}
}

/*
 * Not inlined, to keep the capture off the stack of a sample that need not
 * wait.
 */
static noinline bool zenpmu_overflow_wait(const struct zenpmu_overflow *o,
					  struct zenpmu_backlog *backlog,
					  bool waiting)
{
	struct zenpmu_capture capture __uninitialized;
	bool needs_pass = !backlog || !waiting || READ_ONCE(backlog->busy) ||
			  READ_ONCE(backlog->tail) != zenpmu_ring_tail(o->ring);

	zenpmu_capture_prepare(&capture, o->stream, o->event, o->data, o->regs);
	/* It would wait for ever, and hold up all that come after it. */
	if (capture.bytes >= min_t(u64, o->ring->size, U16_MAX))
		zenpmu_overflow_emit(o, false);
	else if (!backlog ||
		 !zenpmu_overflow_queue(o, backlog, &capture, &needs_pass))
		zenpmu_overflow_no_memory(o, capture.bytes, waiting);
	return needs_pass;
}

/* The ring is at or near its mark, or has a backlog. */
static noinline void zenpmu_overflow_slow(const struct zenpmu_overflow *o,
					  u64 fill, u32 max_bytes)
{
	struct zenpmu_ring *ring = o->ring;
	struct zenpmu_backlog *backlog = zenpmu_dereference(ring->backlog);
	bool waiting = backlog && !zenpmu_queue_is_empty(&backlog->queue);
	bool needs_pass = false;

	if (!ring->can_wait || !o->stream->may_queue ||
	    zenpmu_overflow_is_urgent(o) ||
	    !zenpmu_capture_can_keep(o->event, o->data) ||
	    (!backlog && !READ_ONCE(zenpmu_params.backlog_kb))) {
		zenpmu_overflow_emit(o, true);
		return;
	}
	zenpmu_ring_raise_max_bytes(ring, max_bytes);

	if (waiting || zenpmu_backlog_is_needed(ring, fill, max_bytes) ||
	    zenpmu_stream_is_paused(o->stream)) {
		needs_pass = zenpmu_overflow_wait(o, backlog, waiting);
	} else {
		zenpmu_overflow_emit(o, true);
		fill = zenpmu_ring_fill(ring);
		needs_pass = !backlog &&
			     zenpmu_backlog_is_needed(ring, fill, max_bytes);
	}

	if (needs_pass &&
	    (backlog || time_after_eq(jiffies, READ_ONCE(ring->retry_at))))
		zenpmu_poll_request(ring);
}

void zenpmu_drain_overflow(struct perf_event *event,
			   struct perf_sample_data *data, struct pt_regs *regs)
{
	struct perf_event *parent = zenpmu_overflow_parent(event);
	struct zenpmu_stream *stream = zenpmu_stream_of(parent);
	const struct zenpmu_overflow o = {
		.stream = stream,
		.event = event,
		.parent = parent,
		.ring = zenpmu_overflow_ring(stream, parent),
		.data = data,
		.regs = regs,
	};

	lockdep_assert_irqs_disabled();
	zenpmu_ledger_add(stream->config.ledger, ZENPMU_ACCEPTED, 1);
	if (likely(o.ring)) {
		u32 max_bytes = zenpmu_stream_max_bytes(stream, event);
		u64 fill = zenpmu_ring_fill(o.ring);

		if (unlikely(rcu_access_pointer(o.ring->backlog) ||
			     fill + 2 * max_bytes >
				     zenpmu_policy_mark(o.ring->size))) {
			zenpmu_overflow_slow(&o, fill, max_bytes);
			return;
		}
	}
	zenpmu_overflow_emit(&o, true);
}

u64 zenpmu_drain_bypass_begin(struct perf_event *event)
{
	struct perf_event *parent = zenpmu_overflow_parent(event);

	return zenpmu_account_refusals(zenpmu_stream_of(parent), parent);
}

void zenpmu_drain_bypass_end(struct perf_event *event, u64 begin, u64 weight,
			     bool filtered)
{
	struct perf_event *parent = zenpmu_overflow_parent(event);
	struct zenpmu_stream *stream = zenpmu_stream_of(parent);
	const struct zenpmu_overflow o = {
		.stream = stream,
		.parent = parent,
		.ring = zenpmu_overflow_ring(stream, parent),
	};
	struct zenpmu_sum sum = { 1, weight };

	zenpmu_ledger_add(stream->config.ledger, ZENPMU_ACCEPTED, 1);
	if (filtered)
		zenpmu_overflow_filtered(stream, sum);
	else
		zenpmu_overflow_book(&o, sum, begin, 0);
}

/* Only the core can write a THROTTLE record, so they are reported as lost. */
void zenpmu_drain_skip(struct perf_event *event, u64 periods)
{
	struct perf_event *parent = zenpmu_overflow_parent(event);
	struct zenpmu_stream *stream = zenpmu_stream_of(parent);

	zenpmu_ledger_add(stream->config.ledger, ZENPMU_SKIPPED, periods);
	zenpmu_account_lost(stream, parent, periods);
}

void zenpmu_drain_sched_in(struct perf_event *event)
{
	struct perf_event *parent = zenpmu_overflow_parent(event);

	zenpmu_overflow_ring(zenpmu_stream_of(parent), parent);
}

void zenpmu_drain_sched_out(struct perf_event *event)
{
	struct zenpmu_stream *stream =
		zenpmu_stream_of(zenpmu_overflow_parent(event));
	struct zenpmu_pass pass = {
		.ring = zenpmu_dereference(stream->ring),
		.budget = ZENPMU_PASS_BUDGET,
		.ignores_pause = true,
	};

	if (likely(!zenpmu_stream_is_paused(stream)) || !pass.ring)
		return;
	/* The knob promises all that has room, however long that takes. */
	do {
		zenpmu_pass_run(&pass);
	} while (pass.result == ZENPMU_PASS_MORE);
}
