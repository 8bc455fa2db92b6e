/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The way from a sampling event to its ring. A stream belongs to the parent
 * event and serves its children too. It knows nothing of counters.
 *
 * The producer is whoever accepts an overflow. The consumer is a pass of the
 * drain. Both run with interrupts off where the ring may be written, so the
 * producer's NMI may interrupt the consumer but never runs beside it.
 *
 * Lock order: the core's ctx->lock, stream->lock.
 */
#ifndef ZENPMU_STREAM_H
#define ZENPMU_STREAM_H

#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

#include <zenpmu/backlog.h>
#include <zenpmu/capture.h>
#include <zenpmu/parent.h>
#include <zenpmu/ring.h>

struct zenpmu_stream {
	struct perf_event __rcu *event;	/* NULL once it is closed */
	struct zenpmu_parent *parent;	/* valid as long as @event is */
	struct task_struct *task;	/* held, if the event follows it anywhere */
	perf_overflow_handler_t output;	/* the core's, as it was at open */
	struct zenpmu_layout layout;
	struct zenpmu_payer payer;
	bool may_queue;			/* as far as the attributes tell */
	bool may_merge;

	/* What the worker found out about event->rb when that was @seen_rb. */
	const void *seen_rb;
	struct zenpmu_ring __rcu *ring;
	struct zenpmu_backlog __rcu *backlog;
	bool pageless;			/* mapped without data pages */

	/* The part of event->lost_samples whose cause we know. */
	atomic64_t explained;
	/* Other records have entered the ring ahead of the backlog. */
	bool overtaken;
	/* While samples wait: where the last one before them left the head. */
	u64 head;
	/* While the ring's tail is here, its next read is the last in time. */
	u64 last_call;
	/* The worker is to look at event->rb again. */
	bool open;

	raw_spinlock_t lock;		/* one consumer at a time; guards @mm */
	struct mm_struct *mm;		/* the last mapper's, else the opener's */

	struct hlist_node waiting;	/* the courier's */
	struct irq_work kick;
	struct delayed_work look;
	struct rcu_work free;
};

/* Readers hold rcu_read_lock() or have interrupts off. */
#define zenpmu_dereference(p) \
	rcu_dereference_check(p, rcu_read_lock_sched_held())

/* The ring that @parent writes to, if we know it. */
static inline struct zenpmu_ring *zenpmu_stream_ring(struct zenpmu_stream *stream,
						     struct perf_event *parent)
{
	struct zenpmu_ring *ring = zenpmu_dereference(stream->ring);
	const void *rb = READ_ONCE(parent->rb);

	if (ring && rb == READ_ONCE(stream->seen_rb) && zenpmu_ring_is(ring, rb))
		return ring;
	return NULL;
}

/* Has the worker look at event->rb again. NMI-safe. */
static inline void zenpmu_stream_doubt(struct zenpmu_stream *stream)
{
	if (!READ_ONCE(stream->open)) {
		WRITE_ONCE(stream->open, true);
		irq_work_queue(&stream->kick);
	}
}

/* Only the ring's owner hears of mappings; the others have to notice. */
static inline struct zenpmu_ring *
zenpmu_stream_notice(struct zenpmu_stream *stream, struct perf_event *parent)
{
	struct zenpmu_ring *ring = zenpmu_stream_ring(stream, parent);

	if (unlikely(!ring) &&
	    (rcu_access_pointer(stream->ring) ||
	     READ_ONCE(parent->rb) != READ_ONCE(stream->seen_rb)))
		zenpmu_stream_doubt(stream);
	return ring;
}

/* These may sleep. */
struct zenpmu_stream *zenpmu_stream_open(struct perf_event *event,
					 struct zenpmu_parent *parent,
					 bool steady);
void zenpmu_stream_close(struct zenpmu_stream *stream);
void zenpmu_stream_mapped(struct zenpmu_stream *stream, struct mm_struct *mm);
void zenpmu_stream_unmapped(struct zenpmu_stream *stream);

int zenpmu_stream_init(void);
void zenpmu_stream_exit(void);

#endif
