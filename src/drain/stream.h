/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A stream: the drain's record of one sampling event. attach.c has its life.
 *
 * Lock order: the core's ctx->lock, ring->lock, stream->lock. The NMI takes
 * none of them. It runs only while the event is open, so it needs no reference.
 */
#ifndef ZENPMU_STREAM_H
#define ZENPMU_STREAM_H

#include <linux/irq_work.h>
#include <linux/llist.h>
#include <linux/refcount.h>
#include <linux/workqueue.h>

#include <zenpmu/drain.h>

#include "merge.h"

struct zenpmu_ring;

/* Replayed samples that the reader has not consumed yet. */
struct zenpmu_unread {
	u64 overflows;
	u64 end;	/* it has, once the ring's tail is here */
};

struct zenpmu_stream {
	/* Fixed at open. */
	struct zenpmu_stream_config config;
	perf_overflow_handler_t output;	/* the core's */
	struct task_struct *task;	/* held, if the event follows it anywhere */
	struct zenpmu_merge_key key;
	kuid_t uid;			/* who answers for its memory */
	bool privileged;
	bool may_queue;			/* as far as the attributes tell */
	u32 varying_bytes;	/* a bound on what the core sizes for each sample */

	/* Only the worker sets these, and it never runs twice at once. */
	struct zenpmu_ring __rcu *ring;
	const void *seen_rb;		/* event->rb when it last looked */
	u8 early_looks;			/* that it has taken unasked */
	bool paused;			/* counted in ring->nr_paused */

	/* The part of event->lost_samples whose cause we know. */
	atomic64_t explained;
	/* Overflows that found no memory, for the next sample to stand for. */
	atomic64_t carry;
	unsigned int merge_causes;	/* until a replay passes them on to @stats */

	/*
	 * Waiting samples can outlive their event. Whoever books one of them
	 * holds this lock, and must not follow the pointers of @config once
	 * @event is NULL.
	 */
	raw_spinlock_t lock;
	struct perf_event *event;
	struct mm_struct *mm;		/* the last mapper's, else the opener's */

	/* Under the lock of @ring. */
	struct list_head ring_entry;
	struct list_head unsettled_entry;
	struct zenpmu_unread unread[2];	/* earlier batches, and the last one */
	unsigned int batch;
	s64 lost_delta;			/* still to be added to lost_samples */

	refcount_t refs;		/* the event's, and each waiting sample's */
	struct llist_node free_entry;

	bool must_look;			/* the worker is to look at event->rb */
	struct irq_work look_irq_work;
	struct delayed_work look_work;
};

static inline struct zenpmu_stream *zenpmu_stream_of(struct perf_event *parent)
{
	return *(struct zenpmu_stream **)parent->pmu_private;
}

static inline struct zenpmu_stream *
zenpmu_entry_stream(const struct zenpmu_entry *entry)
{
	return container_of(entry->key, struct zenpmu_stream, key);
}

/* The most that one of @event's samples takes in the ring. */
static inline u32 zenpmu_stream_max_bytes(const struct zenpmu_stream *stream,
					  const struct perf_event *event)
{
	return sizeof(struct perf_event_header) + event->header_size +
	       event->id_header_size + stream->varying_bytes;
}

static inline bool zenpmu_stream_is_paused(const struct zenpmu_stream *stream)
{
	return zenpmu_knob_value(&stream->config.knobs[ZENPMU_PAUSE_DRAIN]);
}

#endif
