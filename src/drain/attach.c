// SPDX-License-Identifier: GPL-2.0
/*
 * A stream's life, and attaching it to its event's ring. Only the event that
 * owns a ring hears of its mapping, and then under mmap_lock. So finding the
 * ring is left to a worker, which a producer calls when it sees event->rb
 * change.
 */
#include <linux/jhash.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include <zenpmu/params.h>

#include "account.h"
#include "active.h"
#include "backlog.h"
#include "capture.h"
#include "mapping.h"
#include "poll.h"
#include "quota.h"

/*
 * Of an event on another PMU we hear nothing between its open and its first
 * overflow, and a ring of two DWARF samples can be full before a worker has run.
 * So it looks this many times after the open, at intervals that double from a
 * tick. Readers map a ring long before they start the event.
 */
#define EARLY_LOOKS 8

/* For the worker, or once it has been cancelled. */
static struct zenpmu_ring *zenpmu_attach_ring(struct zenpmu_stream *stream)
{
	return rcu_dereference_protected(stream->ring, true);
}

/*
 * Its samples stay in the backlog, and are dropped when their turn comes. Those
 * that it has replayed and the reader has not consumed go on reading as lost.
 */
static void zenpmu_attach_leave(struct zenpmu_stream *stream)
{
	struct zenpmu_ring *ring = zenpmu_attach_ring(stream);

	if (!ring)
		return;

	raw_spin_lock_irq(&ring->lock);
	RCU_INIT_POINTER(stream->ring, NULL);
	WRITE_ONCE(stream->key.ring, NULL);
	list_del(&stream->ring_entry);
	list_del_init(&stream->unsettled_entry);
	memset(stream->unread, 0, sizeof(stream->unread));
	ring->nr_paused -= stream->paused;
	stream->paused = false;
	raw_spin_unlock_irq(&ring->lock);
	zenpmu_mapping_put(ring);
}

/*
 * A producer asks for a backlog as the ring nears its mark. One that is found
 * late may be full already, and then the next sample would find no memory.
 */
static void zenpmu_attach_provide(struct zenpmu_stream *stream,
				  struct zenpmu_ring *ring)
{
	u32 max_bytes = zenpmu_stream_max_bytes(stream, stream->event);

	if (!ring->can_wait || !stream->may_queue ||
	    !READ_ONCE(zenpmu_params.backlog_kb) ||
	    !zenpmu_backlog_is_needed(ring, zenpmu_ring_fill(ring), max_bytes))
		return;
	zenpmu_ring_raise_max_bytes(ring, max_bytes);
	zenpmu_poll_provide(ring);
}

static void zenpmu_attach_join(struct zenpmu_stream *stream,
			       struct zenpmu_ring *ring)
{
	struct zenpmu_backlog *backlog;

	zenpmu_attach_provide(stream, ring);
	raw_spin_lock_irq(&ring->lock);
	list_add_tail(&stream->ring_entry, &ring->streams);
	WRITE_ONCE(stream->key.ring, ring);
	/*
	 * All the streams that were attached may have hung up, but not this
	 * one.
	 */
	backlog = zenpmu_ring_backlog(ring);
	if (backlog && backlog->state == ZENPMU_LAST_READ)
		backlog->state = ZENPMU_HOLDING;
	rcu_assign_pointer(stream->ring, ring);
	raw_spin_unlock_irq(&ring->lock);
	WRITE_ONCE(stream->config.stats->ring_bytes, ring->size);
}

/* A paused stream queues into an empty ring, so its memory has to be there. */
static void zenpmu_attach_follow_pause(struct zenpmu_stream *stream)
{
	struct zenpmu_ring *ring = zenpmu_attach_ring(stream);
	bool paused = zenpmu_stream_is_paused(stream);

	if (!ring || !ring->can_wait)
		return;

	raw_spin_lock_irq(&ring->lock);
	ring->nr_paused += paused - stream->paused;
	stream->paused = paused;
	raw_spin_unlock_irq(&ring->lock);

	while (paused && zenpmu_poll_provide(ring))
		;
}

static struct zenpmu_ring *zenpmu_attach_find(struct zenpmu_stream *stream,
					      const void *rb)
{
	struct zenpmu_ring_key key = {
		.rb = rb,
		.task = stream->task,
		.cpu = stream->event->cpu,
	};
	struct zenpmu_ring *ring;

	raw_spin_lock_irq(&stream->lock);
	key.mm = rb ? stream->mm : NULL;
	if (key.mm)
		mmgrab(key.mm);
	raw_spin_unlock_irq(&stream->lock);
	if (!key.mm)
		return NULL;

	ring = zenpmu_mapping_get(&key, stream->uid, stream->privileged);
	mmdrop(key.mm);
	return ring;
}

/* The stream's close cancels this, so its event is open throughout. */
static void zenpmu_attach_work(struct work_struct *work)
{
	struct zenpmu_stream *stream =
		container_of(to_delayed_work(work), typeof(*stream), look_work);
	struct zenpmu_ring *ring = zenpmu_attach_ring(stream);
	const void *rb;

	/* Cleared before we look, or a change in between would be missed. */
	smp_store_mb(stream->must_look, false);
	/*
	 * With PERF_FLAG_FD_OUTPUT the core gives the event its ring before its
	 * context, which a pass needs. Its first overflow will call us again.
	 */
	rb = smp_load_acquire(&stream->event->ctx) ?
		     READ_ONCE(stream->event->rb) : NULL;

	if (!ring || !zenpmu_ring_is(ring, rb)) {
		zenpmu_attach_leave(stream);
		ring = zenpmu_attach_find(stream, rb);
		if (IS_ERR(ring)) {
			WRITE_ONCE(stream->must_look, true);
			queue_delayed_work(zenpmu_drain_wq, &stream->look_work,
					   1);
			return;
		}
		if (ring)
			zenpmu_attach_join(stream, ring);
	}
	WRITE_ONCE(stream->seen_rb, rb);
	zenpmu_attach_follow_pause(stream);

	if (!rb && stream->early_looks < EARLY_LOOKS)
		queue_delayed_work(zenpmu_drain_wq, &stream->look_work,
				   1UL << stream->early_looks++);
}

static void zenpmu_attach_irq_work(struct irq_work *work)
{
	struct zenpmu_stream *stream =
		container_of(work, typeof(*stream), look_irq_work);

	mod_delayed_work(zenpmu_drain_wq, &stream->look_work, 0);
}

void zenpmu_stream_mapped(struct zenpmu_stream *stream, struct mm_struct *mm)
{
	mmgrab(mm);
	raw_spin_lock_irq(&stream->lock);
	swap(stream->mm, mm);
	raw_spin_unlock_irq(&stream->lock);
	if (mm)
		mmdrop(mm);
	mod_delayed_work(zenpmu_drain_wq, &stream->look_work, 0);
}

void zenpmu_stream_pause_changed(struct zenpmu_stream *stream)
{
	mod_delayed_work(zenpmu_drain_wq, &stream->look_work, 0);
	flush_delayed_work(&stream->look_work);
}

/*
 * Inheritance without a CPU would have producers on many CPUs at once. With
 * inherit_stat, a child that exits writes to every CPU's ring, beside a replay.
 * Whoever gets a SIGTRAP wants the sample there with it.
 */
static bool zenpmu_attach_may_queue(const struct perf_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	return zenpmu_capture_supports(attr) && !attr->write_backward &&
	       !attr->sigtrap &&
	       !(attr->inherit && (event->cpu < 0 || attr->inherit_stat));
}

struct zenpmu_stream *
zenpmu_stream_open(struct perf_event *event,
		   const struct zenpmu_stream_config *config)
{
	const struct perf_event_attr *attr = &event->attr;
	struct zenpmu_stream *stream;

	stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);
	if (!stream)
		return NULL;

	stream->config = *config;
	stream->output = event->overflow_handler;
	if (event->cpu < 0)
		stream->task = get_task_struct(event->hw.target);
	stream->key = (struct zenpmu_merge_key){
		.id = event->id,
		.attr_hash = jhash2((const u32 *)attr,
				    sizeof(*attr) / sizeof(u32), 0),
		.allowed = attr->sample_type & PERF_SAMPLE_PERIOD &&
			   !config->steady,
		.cumulative = attr->sample_type & PERF_SAMPLE_READ,
		.per_task = attr->sample_type & PERF_SAMPLE_READ &&
			    attr->inherit,
	};
	stream->uid = zenpmu_quota_current_uid();
	stream->privileged = zenpmu_quota_current_is_privileged();
	stream->may_queue = zenpmu_attach_may_queue(event);
	stream->varying_bytes = zenpmu_capture_varying_bytes(attr);

	raw_spin_lock_init(&stream->lock);
	stream->event = event;
	stream->mm = current->mm;
	if (stream->mm)
		mmgrab(stream->mm);
	INIT_LIST_HEAD(&stream->unsettled_entry);
	refcount_set(&stream->refs, 1);
	stream->look_irq_work = IRQ_WORK_INIT_HARD(zenpmu_attach_irq_work);
	INIT_DELAYED_WORK(&stream->look_work, zenpmu_attach_work);
	if (config->wraps_handler)
		queue_delayed_work(zenpmu_drain_wq, &stream->look_work, 1);
	else
		stream->early_looks = EARLY_LOOKS;
	zenpmu_live_add(ZENPMU_LIVE_STREAMS, 1);
	return stream;
}

/* They have read as lost since they were queued, and now stay so. */
static void zenpmu_attach_drop_queued(struct zenpmu_stream *stream)
{
	struct zenpmu_ledger *ledger = stream->config.ledger;
	struct zenpmu_sum sum = {
		.overflows = zenpmu_ledger_read(ledger, ZENPMU_QUEUED),
		.weight = zenpmu_ledger_read(ledger, ZENPMU_PERIOD_QUEUED),
	};

	lockdep_assert_held(&stream->lock);
	zenpmu_account_queued(stream, -sum.overflows, -sum.weight);
	zenpmu_account_dropped(stream, ZENPMU_DROPPED_UNREAD, sum);
}

/* The event has been stopped for good, so there is no producer. */
void zenpmu_stream_close(struct zenpmu_stream *stream)
{
	struct perf_event *event = stream->event;

	/* In this order, since each may start the next. */
	irq_work_sync(&stream->look_irq_work);
	cancel_delayed_work_sync(&stream->look_work);
	/*
	 * Passes use the event of an attached stream without the stream's lock.
	 */
	zenpmu_attach_leave(stream);

	raw_spin_lock_irq(&stream->lock);
	stream->event = NULL;
	zenpmu_attach_drop_queued(stream);
	raw_spin_unlock_irq(&stream->lock);
	/*
	 * A last replay may have asked for a wake-up since the core did this.
	 */
	irq_work_sync(&event->pending_irq);

	if (stream->mm)
		mmdrop(stream->mm);
	if (stream->task)
		put_task_struct(stream->task);
	zenpmu_live_add(ZENPMU_LIVE_STREAMS, -1);
	if (refcount_dec_and_test(&stream->refs))
		kfree(stream);
}
