// SPDX-License-Identifier: GPL-2.0
/* What a pass sees of the reader and the ring, and where it may write. */
#include <linux/sched/prio.h>

#include <zenpmu/compat.h>

#include "account.h"
#include "actions.h"
#include "pass.h"

#define COST_ADMIT 80
#define COST_STREAM 100
#define COST_DECISION 300

/* A check visits every entry, so its rate falls as the backlog grows. */
#define CHECKED_PER_JIFFY 8192
#define CHECKED_AHEAD_PER_SECOND 16384

/*
 * Swapped contexts let the parent event exit with a child task; hence both.
 * An event that is closing is past that state: its losses have been read.
 */
static bool zenpmu_pass_event_hung_up(struct perf_event *parent)
{
	return READ_ONCE(parent->state) == PERF_EVENT_STATE_EXIT &&
	       list_empty(&parent->child_list);
}

/* A hang-up is for good, so each stream is seen to have hung up only once. */
static bool zenpmu_pass_all_hung_up(struct zenpmu_work *work)
{
	struct zenpmu_ring *ring = work->ring;
	struct zenpmu_stream *stream, *next;

	list_for_each_entry_safe(stream, next, &ring->streams, ring_entry) {
		if (work->budget <= 0 ||
		    !zenpmu_pass_event_hung_up(stream->event))
			return false;
		list_move(&stream->ring_entry, &ring->hung_up_streams);
		work->budget -= COST_STREAM;
	}
	return !list_empty(&ring->hung_up_streams);
}

static void zenpmu_pass_signal(struct zenpmu_backlog *backlog,
			       enum zenpmu_signal signal)
{
	backlog->state = zenpmu_policy_state(backlog->state, signal,
					     backlog->queue.nr_entries);
}

/*
 * Tasks are checked when the reader comes back or ends a round, since room is
 * given out then. While it is away they are checked now and then, so that most
 * of the merging is done by the time it returns.
 */
static void zenpmu_pass_plan_check(struct zenpmu_work *work, bool for_reader)
{
	struct zenpmu_backlog *backlog = work->backlog;
	unsigned long entries = backlog->queue.nr_entries;
	struct zenpmu_check *check = &backlog->check;

	if (!backlog->nr_mergeable)
		return;
	if (for_reader) {
		if (time_before_eq(jiffies,
				   check->reader_at +
					   entries / CHECKED_PER_JIFFY) &&
		    check->replayed * 8 < entries)
			return;
		check->reader_at = jiffies;
		check->replayed = 0;
		check->due = true;
		/*
		 * One that is under way has passed tasks that may have gone
		 * since.
		 */
		if (backlog->sweep == ZENPMU_SWEEP_CHECK)
			backlog->sweep = ZENPMU_SWEEP_NONE;
	} else if (backlog->record_bytes >
			   zenpmu_policy_mark(work->ring->size) &&
		   time_after(jiffies,
			      check->at + HZ / 10 +
				      entries * HZ /
					      CHECKED_AHEAD_PER_SECOND)) {
		check->due = true;
	}
}

static void zenpmu_pass_observe(struct zenpmu_pass *pass,
				struct zenpmu_work *work)
{
	struct zenpmu_backlog *backlog = work->backlog;
	u64 tail = zenpmu_ring_tail(work->ring);
	bool ends_round = pass->signal == ZENPMU_SIGNAL_ROUND_END;
	bool has_read = tail != backlog->tail;

	/*
	 * Before the admission: a read that ended the last stall is not this
	 * one's.
	 */
	if (has_read) {
		WRITE_ONCE(backlog->tail, tail);
		backlog->has_read = backlog->queue.nr_entries;
		backlog->has_woken = false;
		backlog->was_refused = false;
		zenpmu_pass_signal(backlog, ZENPMU_SIGNAL_READ);
	}
	while (work->budget > 0 && zenpmu_backlog_admit(backlog))
		work->budget -= COST_ADMIT;
	backlog->peak_overflows =
		max_t(u64, backlog->peak_overflows,
		      backlog->overflows + atomic64_read(&work->ring->lost));

	if (pass->is_call) {
		backlog->has_called = true;
		backlog->batch++;
	}
	zenpmu_pass_plan_check(work, has_read || ends_round);
	zenpmu_pass_signal(backlog, pass->signal);
	if (zenpmu_pass_all_hung_up(work))
		zenpmu_pass_signal(backlog, ZENPMU_SIGNAL_HANG_UP);
	pass->is_call = false;
	pass->signal = ZENPMU_SIGNAL_NONE;
}

/*
 * A ring that follows a task may be written where the task runs, or anywhere
 * while it runs nowhere. The lock of its context keeps it from coming onto a
 * CPU meanwhile; the order of the locks allows us only to try that one. A task
 * writes its EXIT record after its context has died, and before its events say
 * so.
 */
static raw_spinlock_t *zenpmu_pass_hold_task(struct zenpmu_ring *ring)
{
	struct list_head *list = list_empty(&ring->streams) ?
					 &ring->hung_up_streams :
					 &ring->streams;
	struct perf_event_context *ctx, *first;
	struct zenpmu_stream *stream;
	struct perf_event *parent;
	raw_spinlock_t *lock;

	stream = list_first_entry_or_null(list, struct zenpmu_stream,
					  ring_entry);
	if (!stream)
		return NULL;
	parent = stream->event;
	/* Read once: on Linux 6.1 a new member can move its group to another. */
	ctx = READ_ONCE(parent->ctx);
	/* There a task also has two, and the hardware one comes on first. */
	first = ZENPMU_SHARED_CONTEXT ? zenpmu_hardware_context(ring->key.task) :
					NULL;
	lock = &(first ?: ctx)->lock;
	if (!raw_spin_trylock(lock))
		return NULL;

	/*
	 * An inherited context is handed from task to task while it is active,
	 * and then the switch goes on without its lock.
	 */
	if (first && (first->task != ring->key.task || first->is_active))
		goto unlock;

	/* Pairs with the scheduler: what the task wrote, we see. */
	if (!smp_load_acquire(&ring->key.task->on_cpu) &&
	    (READ_ONCE(ctx->task) != ZENPMU_TOMBSTONE ||
	     parent->state <= PERF_EVENT_STATE_EXIT)) {
		/* sparse cannot follow a lock that is passed on in a pointer. */
		__release(lock);
		return lock;
	}
unlock:
	raw_spin_unlock(lock);
	return NULL;
}

/*
 * Whether this CPU may write the ring until *@held, if it is set, is unlocked.
 */
static bool zenpmu_pass_may_write(struct zenpmu_pass *pass,
				  raw_spinlock_t **held)
{
	const struct zenpmu_ring_key *key = &pass->ring->key;

	if (!key->task)
		return key->cpu == smp_processor_id() ||
		       pass->cpu_is_held_offline;
	if (key->task != current && !*held)
		*held = zenpmu_pass_hold_task(pass->ring);
	return key->task == current || *held;
}

/*
 * An offline CPU produces no samples, so lost_samples is anybody's to change.
 */
static bool zenpmu_pass_may_settle(struct zenpmu_pass *pass,
				   raw_spinlock_t **held)
{
	return zenpmu_pass_may_write(pass, held) ||
	       (!pass->ring->key.task && !cpu_online(pass->ring->key.cpu));
}

static enum zenpmu_pass_result zenpmu_pass_act(struct zenpmu_pass *pass,
					       struct zenpmu_work *work,
					       raw_spinlock_t **held)
{
	struct zenpmu_ring *ring = pass->ring;
	struct zenpmu_action action;
	bool goes_on;

	while (work->budget > 0) {
		work->budget -= COST_DECISION;
		if (zenpmu_account_must_settle(ring)) {
			if (!zenpmu_pass_may_settle(pass, held))
				return ZENPMU_PASS_ELSEWHERE;
			zenpmu_account_settle(ring);
			continue;
		}

		work->snapshot.fill = zenpmu_ring_fill(ring);
		zenpmu_backlog_snapshot(ring, &work->snapshot);
		action = zenpmu_policy_action(work->backlog->state,
					      &work->snapshot);
		if (pass->hurried && action.verb != ZENPMU_REPLAY_ONE)
			break;
		if (action.verb >= ZENPMU_REPLAY_ONE &&
		    !zenpmu_pass_may_write(pass, held))
			return ZENPMU_PASS_ELSEWHERE;
		goes_on = zenpmu_action_run(work, action);
		/* It may have released pages that the next sample needs. */
		zenpmu_backlog_refill(ring);
		if (!goes_on)
			return ZENPMU_PASS_DONE;
	}
	return ZENPMU_PASS_MORE;
}

/*
 * The backlog is full, and can neither grow, be merged, nor go into the ring.
 */
static bool zenpmu_pass_is_stuck(const struct zenpmu_work *work)
{
	const struct zenpmu_backlog *backlog = work->backlog;

	return backlog->queue.nr_pages >= backlog->limit &&
	       !backlog->nr_mergeable &&
	       work->snapshot.fill + work->snapshot.waiting >= work->ring->size;
}

/* Leaves the hints for the producers, and ends the stall if nothing is left. */
static void zenpmu_pass_finish(struct zenpmu_pass *pass,
			       struct zenpmu_work *work)
{
	struct zenpmu_backlog *backlog = work->backlog;

	WRITE_ONCE(backlog->busy, pass->result != ZENPMU_PASS_DONE);
	/* Or each sample that is dropped would cost an irq_work too. */
	if (pass->result == ZENPMU_PASS_DONE && zenpmu_pass_is_stuck(work))
		WRITE_ONCE(backlog->low_spare, 0);

	if (backlog->queue.nr_entries)
		return;
	zenpmu_pass_signal(backlog, ZENPMU_SIGNAL_NONE);
	zenpmu_queue_rewind(&backlog->queue);
	backlog->sweep = ZENPMU_SWEEP_NONE;
	backlog->grain = (struct zenpmu_grain){};
	backlog->check.due = false;
	backlog->has_read = false;
	backlog->was_refused = false;
	backlog->replayed_time = 0;
}

void zenpmu_pass_run(struct zenpmu_pass *pass)
{
	struct zenpmu_ring *ring = pass->ring;
	raw_spinlock_t *held = NULL;
	struct zenpmu_work work = {
		.ring = ring,
		.snapshot.size = ring->size,
		.snapshot.watermark = ring->watermark,
		.snapshot.largest = READ_ONCE(ring->max_bytes),
		.snapshot.write = pass->write,
		.budget = pass->budget,
		.fresh_budget = pass->budget,
		.ignores_pause = pass->ignores_pause,
	};

	lockdep_assert_irqs_disabled();
	pass->result = ZENPMU_PASS_DONE;
	pass->delays_rt_task |= in_hardirq() && current->prio < MAX_RT_PRIO;

	raw_spin_lock(&ring->lock);
	work.backlog = zenpmu_ring_backlog(ring);
	if (work.backlog) {
		zenpmu_pass_observe(pass, &work);
		if (work.backlog->queue.nr_entries ||
		    !list_empty(&ring->unsettled))
			work.backlog->active_at = jiffies;
		pass->result = zenpmu_pass_act(pass, &work, &held);
		pass->write = work.snapshot.write;
		pass->in_guest |= work.in_guest;
		pass->spent += pass->budget - work.budget;
		zenpmu_pass_finish(pass, &work);
	}
	if (held) {
		__acquire(held);
		raw_spin_unlock(held);
	}
	raw_spin_unlock(&ring->lock);
}
