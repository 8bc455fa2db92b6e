// SPDX-License-Identifier: GPL-2.0
/* Whether a sample is emitted, queued, merged or dropped, and when. */
#include <linux/pid_namespace.h>

#include <zenpmu/compat.h>
#include <zenpmu/drain.h>

/* A pass has interrupts off, so it merges or emits at most this many. */
#define PASS_RECORDS	64
#define NO_LAST_CALL	U64_MAX

/* How things stand for a stream that has a backlog. */
struct outlook {
	struct zenpmu_stream *stream;
	struct perf_event *parent;
	struct zenpmu_backlog *backlog;
	struct zenpmu_queue *q;
	struct zenpmu_ring *ring;	/* NULL: do not emit */
	u64 limit;			/* how far the ring may be filled */
	u64 sliver;			/* too little room to shrink into */
	bool hung_up;
};

static bool is_paused(struct zenpmu_stream *stream)
{
	return zenpmu_knob_value(&stream->parent->knob[ZENPMU_PAUSE_DRAIN]);
}

/*
 * Swapped contexts let the parent event exit with a child task; hence both.
 * An event that is closing is past that state: its losses have been read.
 */
static bool has_hung_up(struct perf_event *parent)
{
	return READ_ONCE(parent->state) == PERF_EVENT_STATE_EXIT &&
	       list_empty(&parent->child_list);
}

/* The last quarter is for other records, unless waiting would cost more. */
static void set_limit(struct outlook *o)
{
	const struct zenpmu_ring *ring = o->ring;

	if (o->hung_up) {
		o->limit = ring->size - 1;
		o->sliver = 0;
	} else if (READ_ONCE(o->stream->last_call) == zenpmu_ring_tail(ring)) {
		o->limit = max(ring->mark, ring->size / 16 * 15);
		/* Or one more sample would strand the end of a shrunk backlog. */
		o->sliver = min(ring->size / 32, zenpmu_queue_bytes(o->q) / 2);
	} else {
		o->limit = ring->mark;
		o->sliver = ring->mark / 2;
	}
}

/* Returns whether anything is queued. */
static bool survey(struct outlook *o, struct zenpmu_stream *stream, bool evicted)
{
	o->stream = stream;
	o->parent = zenpmu_dereference(stream->event);
	o->backlog = zenpmu_dereference(stream->backlog);
	if (!o->parent || !o->backlog)
		return false;
	o->q = &o->backlog->queue;
	if (!zenpmu_queue_entries(o->q))
		return false;

	o->ring = zenpmu_stream_ring(stream, o->parent);
	if (!evicted && is_paused(stream))
		o->ring = NULL;
	if (!o->ring)
		return true;

	o->hung_up = has_hung_up(o->parent);
	set_limit(o);
	if (zenpmu_ring_fill(o->ring) > o->ring->mark)
		WRITE_ONCE(stream->overtaken, true);
	return true;
}

/*
 * A record can overtake the backlog and yet stay under the mark. In a shared
 * ring we cannot tell it from another event's sample.
 */
static void notice_overtaking(const struct outlook *o)
{
	lockdep_assert_held(&o->stream->lock);
	if (o->ring && READ_ONCE(o->ring->users) == 1 &&
	    zenpmu_ring_head(o->ring) != READ_ONCE(o->stream->head))
		WRITE_ONCE(o->stream->overtaken, true);
}

static u64 room(const struct outlook *o)
{
	return o->limit - min(o->limit, zenpmu_ring_fill(o->ring));
}

/* An empty ring is offered anything, or an outsize record would wait for ever. */
static bool oldest_fits(const struct outlook *o)
{
	return zenpmu_queue_oldest_bytes(o->q) <= room(o) ||
	       !zenpmu_ring_fill(o->ring);
}

/*
 * Whether the backlog should reach the reader in one ringful. It should after
 * a hang-up, when perf reads once more and leaves; when it is thinned already;
 * and when exit or exec records may have overtaken it, since perf names a dead
 * process's samples only until its next round.
 */
static bool should_shrink(const struct outlook *o)
{
	return o->q->may_merge &&
	       (o->hung_up || zenpmu_queue_is_thinning(o->q) ||
		READ_ONCE(o->stream->overtaken));
}

/* The ring's other events need their part of the room. */
static u64 share(const struct outlook *o, u64 bytes)
{
	return bytes / READ_ONCE(o->ring->users);
}

/* Shrinking into a sliver would waste the profile: let the reader finish. */
static bool has_room_to_shrink(const struct outlook *o)
{
	return room(o) >= min(zenpmu_queue_bytes(o->q), share(o, o->sliver));
}

static bool can_emit(const struct outlook *o)
{
	if (!o->ring || !oldest_fits(o))
		return false;
	return !should_shrink(o) || has_room_to_shrink(o);
}

static bool is_due(const struct outlook *o)
{
	return zenpmu_queue_is_crowded(o->q) || can_emit(o);
}

/* Queued samples read as lost until they are emitted: the ring may go first. */
static void book_queued(struct zenpmu_stream *stream, struct perf_event *parent,
			s64 overflows, s64 weight)
{
	zenpmu_ledger_add(&stream->parent->ledger, ZENPMU_QUEUED, overflows);
	zenpmu_ledger_add(&stream->parent->ledger, ZENPMU_PERIOD_QUEUED,
			  weight);
	zenpmu_charge_lost(stream, parent, overflows);
}

/* These are read only while samples wait, so nothing else need reset them. */
static void begin_backlog(struct zenpmu_stream *stream,
			  const struct zenpmu_ring *ring)
{
	WRITE_ONCE(stream->overtaken, false);
	WRITE_ONCE(stream->last_call, NO_LAST_CALL);
	if (ring)
		WRITE_ONCE(stream->head, zenpmu_ring_head(ring));
}

static noinline void enqueue(const struct zenpmu_parcel *parcel,
			     struct zenpmu_backlog *backlog,
			     const struct zenpmu_ring *ring,
			     struct pt_regs *regs)
{
	struct zenpmu_stream *stream = parcel->stream;
	u64 weight = parcel->sum.weight;
	struct outlook o;

	if (!zenpmu_queue_entries(&backlog->queue))
		begin_backlog(stream, ring);
	if (zenpmu_queue_skip(&backlog->queue, weight) ||
	    zenpmu_capture(&backlog->queue, &stream->layout, backlog->unwinder,
			   parcel->event, weight, regs))
		book_queued(stream, zenpmu_parent_event(parcel->event), 1,
			    weight);
	else
		zenpmu_emit_drop(parcel, ZENPMU_DROPPED_BACKLOG_FULL);

	/* The courier sees this entry, or we see that it has let go of us. */
	smp_mb();
	if (survey(&o, stream, false) &&
	    (hlist_unhashed_lockless(&stream->waiting) || is_due(&o)))
		irq_work_queue(&stream->kick);
}

/* Whoever waits for a signal or a verdict wants the sample there with it. */
static bool is_urgent(struct perf_event *event, struct perf_event *parent)
{
	return READ_ONCE(parent->fasync) || READ_ONCE(event->prog) ||
	       atomic_read(&event->event_limit) || event->pending_disable;
}

/* The size is an upper bound, since the call chain is not yet known. */
static bool fits_now(struct zenpmu_stream *stream, struct perf_event *event,
		     const struct zenpmu_ring *ring)
{
	u64 bytes = zenpmu_fixed_bytes(event) + stream->layout.live_bytes;
	u64 fill = zenpmu_ring_fill(ring);

	return fill + bytes <= ring->mark || (!fill && bytes < ring->size);
}

void zenpmu_drain_accept(const struct zenpmu_parcel *parcel,
			 perf_overflow_handler_t handler,
			 struct perf_sample_data *data, struct pt_regs *regs)
{
	struct zenpmu_stream *stream = parcel->stream;
	struct perf_event *event = parcel->event;
	struct perf_event *parent = zenpmu_parent_event(event);
	struct zenpmu_ring *ring = zenpmu_stream_notice(stream, parent);
	struct zenpmu_backlog *backlog = zenpmu_dereference(stream->backlog);

	/* The last entry is popped after it is emitted, so order is kept. */
	if (backlog &&
	    unlikely(zenpmu_queue_entries(&backlog->queue) ||
		     (ring && !fits_now(stream, event, ring)) ||
		     is_paused(stream)) &&
	    READ_ONCE(parent->rb) && !is_urgent(event, parent))
		enqueue(parcel, backlog, ring, regs);
	else
		zenpmu_emit(parcel, handler, data, regs);
}

/*
 * A LOST record may be due, which only the core knows. It stamps that record,
 * and the sample behind it, with the ids of the current task, which here can be
 * anybody's. So it gets to look them up in a namespace where no task has any.
 * An NMI's capture has its own pointer. Only a sample that has become urgent
 * since these were queued can come between, and it then has no ids either.
 */
static bool emit_incognito(const struct zenpmu_parcel *parcel,
			   struct perf_sample_data *data, struct pt_regs *regs)
{
	static struct pid_namespace deserted;
	struct zenpmu_stream *stream = parcel->stream;
	bool arrived;

	WRITE_ONCE(parcel->event->ns, &deserted);
	arrived = zenpmu_emit(parcel, stream->output, data, regs);
	WRITE_ONCE(parcel->event->ns, stream->layout.ns);
	return arrived;
}

static void replay_oldest(const struct outlook *o)
{
	struct zenpmu_stream *stream = o->stream;
	const struct zenpmu_moment *moment = (void *)o->backlog->replay;
	struct zenpmu_parcel parcel = {
		.stream = stream,
		.event = o->parent,
		.ledger = &stream->parent->ledger,
		.sum = zenpmu_queue_peek(o->q, o->backlog->replay),
	};
	struct perf_sample_data data;
	struct pt_regs regs;

	perf_sample_data_init(&data, 0, parcel.sum.weight);
	zenpmu_restore(&stream->layout, o->backlog->replay, &data, &regs);
	if (emit_incognito(&parcel, &data, &regs)) {
		zenpmu_ledger_add(parcel.ledger, ZENPMU_REPLAYED, 1);
		if (stream->layout.type & PERF_SAMPLE_STACK_USER)
			zenpmu_ledger_add(parcel.ledger, ZENPMU_STACK_OMITTED,
					  1);
		/* A LOST record that went ahead has put its own stamp on it. */
		if (data.time != moment->time ||
		    data.tid_entry.tid != moment->tid ||
		    data.cpu_entry.cpu != moment->cpu)
			zenpmu_ledger_add(parcel.ledger, ZENPMU_RESTAMPED, 1);
	}
	WRITE_ONCE(stream->head, zenpmu_ring_head(o->ring));
	book_queued(stream, o->parent, -parcel.sum.overflows,
		    -parcel.sum.weight);
	zenpmu_queue_pop(o->q, parcel.sum);
}

/* Both return what is left of @budget. */
static int shrink(const struct outlook *o, int budget)
{
	while (zenpmu_queue_bytes(o->q) > share(o, room(o)) &&
	       zenpmu_queue_entries(o->q) > 1) {
		if (!budget--)
			return 0;
		zenpmu_queue_merge(o->q, false);
	}
	zenpmu_queue_stop_thinning(o->q);
	WRITE_ONCE(o->stream->overtaken, false);
	return budget;
}

static int replay(const struct outlook *o, int budget)
{
	for (; budget && zenpmu_queue_entries(o->q) && oldest_fits(o); budget--) {
		u64 head = zenpmu_ring_head(o->ring);

		replay_oldest(o);
		/*
		 * If we have interrupted another writer, the head stands still
		 * until that one is done, and we cannot see the room shrink.
		 */
		if (zenpmu_ring_head(o->ring) == head)
			break;
	}
	return budget;
}

/* The core would label a replay as the guest's if we interrupted its exit. */
static bool interrupts_a_guest(void)
{
	return in_hardirq() && current->flags & PF_VCPU;
}

static bool pass(struct zenpmu_stream *stream, bool evicted)
{
	int budget = PASS_RECORDS;
	struct outlook o;

	lockdep_assert_irqs_disabled();
	raw_spin_lock(&stream->lock);
	if (survey(&o, stream, evicted)) {
		notice_overtaking(&o);
		if (can_emit(&o) && !interrupts_a_guest()) {
			if (should_shrink(&o))
				budget = shrink(&o, budget);
			budget = replay(&o, budget);
		}
		for (; budget && zenpmu_queue_is_crowded(o.q); budget--)
			zenpmu_queue_merge(o.q, true);
	}
	raw_spin_unlock(&stream->lock);
	return !budget;
}

void zenpmu_drain_evict(struct zenpmu_stream *stream)
{
	if (unlikely(zenpmu_drain_is_waiting(stream)))
		pass(stream, true);
}

/*
 * A ring takes one CPU's writes at a time. For an event that follows a task
 * that is the task's CPU, or any while ctx->lock keeps the task from coming on.
 * A task writes its exit record after its context has died, but before its
 * events are marked as exited.
 */
static bool task_is_here_or_nowhere(struct task_struct *task,
				    struct perf_event *parent)
{
	if (task == current)
		return true;
	/* Pairs with the scheduler: what the task wrote, we see. */
	if (smp_load_acquire(&task->on_cpu))
		return false;
	return parent->ctx->task != ZENPMU_TOMBSTONE ||
	       parent->state <= PERF_EVENT_STATE_EXIT;
}

bool zenpmu_drain_pass(struct zenpmu_stream *stream, bool cpu_is_gone)
{
	struct perf_event *parent = zenpmu_dereference(stream->event);
	bool more;

	/* With nothing queued, the event may not even have a context yet. */
	if (!parent || !zenpmu_drain_is_waiting(stream))
		return false;
	if (parent->cpu >= 0)
		return (parent->cpu == smp_processor_id() || cpu_is_gone) &&
		       pass(stream, false);

	raw_spin_lock(&parent->ctx->lock);
	more = task_is_here_or_nowhere(stream->task, parent) &&
	       pass(stream, false);
	raw_spin_unlock(&parent->ctx->lock);
	return more;
}

/*
 * A reader that stalled in mid-round has since seen the present in the rings
 * after this one. So what it finds here in the next round is the last that it
 * can name, and the backlog cannot wait for the room which that read will make.
 */
void zenpmu_drain_end_round(struct zenpmu_stream *stream)
{
	unsigned long flags;
	struct outlook o;

	raw_spin_lock_irqsave(&stream->lock, flags);
	if (survey(&o, stream, false) && o.ring && o.q->may_merge) {
		notice_overtaking(&o);
		if (READ_ONCE(stream->overtaken) && !has_room_to_shrink(&o))
			WRITE_ONCE(stream->last_call, zenpmu_ring_tail(o.ring));
	}
	raw_spin_unlock_irqrestore(&stream->lock, flags);
}

bool zenpmu_drain_is_waiting(struct zenpmu_stream *stream)
{
	struct zenpmu_backlog *backlog = zenpmu_dereference(stream->backlog);

	return backlog && zenpmu_queue_entries(&backlog->queue);
}

bool zenpmu_drain_is_due(struct zenpmu_stream *stream)
{
	struct outlook o;

	return survey(&o, stream, false) && is_due(&o);
}

/* Where a pass should run; -1 for anywhere. */
int zenpmu_drain_cpu(struct zenpmu_stream *stream)
{
	struct task_struct *task = stream->task;

	if (task && READ_ONCE(task->on_cpu))
		return task_cpu(task);
	return stream->parent->cpu;
}

/* They were charged as lost when they were queued, and now stay so. */
void zenpmu_drain_abandon(struct zenpmu_stream *stream)
{
	struct zenpmu_ledger *ledger = &stream->parent->ledger;
	struct zenpmu_sum sum = {
		.overflows = atomic64_xchg(&ledger->line[ZENPMU_QUEUED], 0),
		.weight = atomic64_xchg(&ledger->line[ZENPMU_PERIOD_QUEUED], 0),
	};

	lockdep_assert_held(&stream->lock);
	zenpmu_ledger_drop(ledger, ZENPMU_DROPPED_UNREAD, sum.overflows,
			   sum.weight);
}
