// SPDX-License-Identifier: GPL-2.0
/*
 * A stream's life. The perf callbacks run under the core's locks and mmap_lock,
 * so whatever must wait, allocate or open an event is left to a worker.
 */
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include <zenpmu/courier.h>
#include <zenpmu/drain.h>
#include <zenpmu/stream.h>

static struct workqueue_struct *workqueue;

/* Only the worker changes these pointers, and it never runs twice at once. */
#define worker_dereference(p) rcu_dereference_protected(p, true)

struct target {
	const void *rb;
	struct mm_struct *mm;	/* grabbed */
	u32 record;		/* a queued sample's size, at most */
	int cpu;
};

/* Copies what the worker needs of the event, which may be closed any time. */
static struct target aim(struct zenpmu_stream *stream)
{
	const struct zenpmu_layout *layout = &stream->layout;
	struct target target = {};
	struct perf_event *event;

	raw_spin_lock_irq(&stream->lock);
	event = zenpmu_dereference(stream->event);
	if (event)
		target.rb = READ_ONCE(event->rb);
	if (target.rb && stream->mm) {
		target.record = zenpmu_fixed_bytes(event) + layout->replay_bytes +
				layout->user_regs_bytes +
				layout->max_frames * sizeof(u64);
		target.cpu = event->cpu;
		target.mm = stream->mm;
		mmgrab(target.mm);
	}
	raw_spin_unlock_irq(&stream->lock);
	return target;
}

/* Returns the ring if samples can wait for it, and then there is a backlog. */
static struct zenpmu_ring *find_ring(struct zenpmu_stream *stream,
				     const struct target *target)
{
	struct zenpmu_backlog *backlog = worker_dereference(stream->backlog);
	struct zenpmu_ring *ring = NULL;

	if (target->mm)
		ring = zenpmu_ring_get(target->mm, target->rb, target->record);
	if (IS_ERR(ring))
		return ring;
	WRITE_ONCE(stream->pageless, ring && !ring->size);

	if (ring && ring->size && ring->writable && stream->may_queue) {
		if (!backlog)
			backlog = zenpmu_backlog_alloc(&stream->layout,
						       stream->payer, target->mm,
						       target->cpu,
						       stream->may_merge);
		rcu_assign_pointer(stream->backlog, backlog);
		if (backlog)
			return ring;
	}
	zenpmu_ring_put(ring);
	return NULL;
}

/* "live" shows a backlog from when it takes samples until it has been freed. */
static void book_backlog(struct zenpmu_stream *stream)
{
	smp_mb__before_atomic();	/* after the pointers that publish it */
	zenpmu_live_add(ZENPMU_LIVE_BACKLOG_BYTES,
			worker_dereference(stream->backlog)->bytes);
}

static void free_booked_backlog(struct zenpmu_backlog *backlog)
{
	long bytes = backlog ? backlog->bytes : 0;

	zenpmu_backlog_free(backlog);
	zenpmu_live_add(ZENPMU_LIVE_BACKLOG_BYTES, -bytes);
}

/* A backlog outlasts a change of ring, but not the lack of one. */
static void look_for_ring(struct work_struct *work)
{
	struct zenpmu_stream *stream = container_of(to_delayed_work(work),
						    typeof(*stream), look);
	struct zenpmu_ring *ring, *old_ring = worker_dereference(stream->ring);
	struct zenpmu_backlog *old_backlog = NULL;
	struct target target;

	/* Cleared before we look, so that a later change is not missed. */
	smp_store_mb(stream->open, false);
	target = aim(stream);
	ring = find_ring(stream, &target);
	if (target.mm)
		mmdrop(target.mm);
	if (IS_ERR(ring)) {
		queue_delayed_work(workqueue, &stream->look, 1);
		return;
	}

	if (!ring)
		old_backlog = rcu_replace_pointer(stream->backlog, NULL, true);
	rcu_assign_pointer(stream->ring, ring);
	WRITE_ONCE(stream->seen_rb, target.rb);
	if (ring && !old_ring)
		book_backlog(stream);

	if (old_ring && old_ring != ring)
		synchronize_rcu();
	zenpmu_ring_put(old_ring);
	if (!old_backlog)
		return;

	raw_spin_lock_irq(&stream->lock);
	if (rcu_access_pointer(stream->event))
		zenpmu_drain_abandon(stream);
	raw_spin_unlock_irq(&stream->lock);
	free_booked_backlog(old_backlog);
}

/* What the NMI cannot do itself. */
static void kicked(struct irq_work *work)
{
	struct zenpmu_stream *stream = container_of(work, typeof(*stream), kick);

	if (READ_ONCE(stream->open))
		queue_delayed_work(workqueue, &stream->look, 0);
	zenpmu_drain_pass(stream, false);
	if (zenpmu_drain_is_waiting(stream))
		zenpmu_courier_add(stream);
}

void zenpmu_stream_mapped(struct zenpmu_stream *stream, struct mm_struct *mm)
{
	mmgrab(mm);
	raw_spin_lock_irq(&stream->lock);
	swap(stream->mm, mm);
	raw_spin_unlock_irq(&stream->lock);
	if (mm)
		mmdrop(mm);
	queue_delayed_work(workqueue, &stream->look, 0);
}

/* No replay until the worker has seen that some mapping is left. */
void zenpmu_stream_unmapped(struct zenpmu_stream *stream)
{
	WRITE_ONCE(stream->seen_rb, NULL);
	queue_delayed_work(workqueue, &stream->look, 0);
}

static void free_stream(struct work_struct *work)
{
	struct zenpmu_stream *stream = container_of(to_rcu_work(work),
						    typeof(*stream), free);

	cancel_delayed_work_sync(&stream->look);
	free_booked_backlog(worker_dereference(stream->backlog));
	zenpmu_ring_put(worker_dereference(stream->ring));
	if (stream->mm)
		mmdrop(stream->mm);
	if (stream->task)
		put_task_struct(stream->task);
	kfree(stream);
	zenpmu_live_add(ZENPMU_LIVE_STREAMS, -1);
}

struct zenpmu_stream *zenpmu_stream_open(struct perf_event *event,
					 struct zenpmu_parent *parent,
					 bool steady)
{
	const struct perf_event_attr *attr = &event->attr;
	struct zenpmu_stream *stream;

	stream = kzalloc(sizeof(*stream), GFP_KERNEL_ACCOUNT);
	if (!stream)
		return NULL;

	RCU_INIT_POINTER(stream->event, event);
	stream->parent = parent;
	if (event->cpu < 0)
		stream->task = get_task_struct(event->hw.target);
	stream->output = event->overflow_handler;
	stream->payer = zenpmu_current_payer();
	/*
	 * Inheritance without a CPU would have producers on many CPUs at once.
	 * With inherit_stat, a child that exits writes to every CPU's ring.
	 */
	stream->may_queue = zenpmu_layout_init(&stream->layout, event) &&
			    !attr->write_backward &&
			    !(attr->inherit &&
			      (event->cpu < 0 || attr->inherit_stat));
	stream->may_merge = attr->sample_type & PERF_SAMPLE_PERIOD && !steady;
	stream->mm = current->mm;
	if (stream->mm)
		mmgrab(stream->mm);

	raw_spin_lock_init(&stream->lock);
	stream->kick = IRQ_WORK_INIT_HARD(kicked);
	INIT_DELAYED_WORK(&stream->look, look_for_ring);
	INIT_RCU_WORK(&stream->free, free_stream);
	zenpmu_live_add(ZENPMU_LIVE_STREAMS, 1);
	return stream;
}

/*
 * The event has been stopped for good, so there is no producer. The core frees
 * it and its context after a grace period, which covers those who still see it.
 */
void zenpmu_stream_close(struct zenpmu_stream *stream)
{
	struct perf_event *event;

	raw_spin_lock_irq(&stream->lock);
	event = rcu_replace_pointer(stream->event, NULL, true);
	zenpmu_drain_abandon(stream);
	raw_spin_unlock_irq(&stream->lock);

	/* A last replay may have asked for a wake-up since the core did this. */
	irq_work_sync(&event->pending_irq);
	/* In this order: the courier may kick a stream that it holds. */
	zenpmu_courier_remove(stream);
	irq_work_sync(&stream->kick);
	queue_rcu_work(workqueue, &stream->free);
}

int zenpmu_stream_init(void)
{
	/* High priority: until the worker has run, a full ring drops samples. */
	workqueue = alloc_workqueue("zenpmu", WQ_UNBOUND | WQ_HIGHPRI, 0);
	if (!workqueue)
		return -ENOMEM;
	zenpmu_courier_init(workqueue);
	return 0;
}

void zenpmu_stream_exit(void)
{
	/* Closed streams reach the workqueue through RCU. */
	rcu_barrier();
	zenpmu_courier_exit();
	destroy_workqueue(workqueue);
}
