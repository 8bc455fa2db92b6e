// SPDX-License-Identifier: GPL-2.0
/* The sweeps over a backlog, and its replay. */
#include <linux/math64.h>

#include "account.h"
#include "actions.h"
#include "names.h"
#include "replay.h"

#define COST_VISIT 40
#define COST_TASK 250
#define COST_MERGE 250
#define COST_REPLAY 2400

/* Returns whether the sweep has to be started, and is not merely taken up. */
static bool zenpmu_action_begins(struct zenpmu_backlog *backlog,
				 enum zenpmu_sweep sweep)
{
	if (backlog->sweep == sweep)
		return false;
	backlog->sweep = sweep;
	return true;
}

/* An entry is copied whole, so a large one ends a pass that is half spent. */
static bool zenpmu_action_affords(struct zenpmu_work *work, long bytes)
{
	if (bytes <= work->budget || work->budget >= work->fresh_budget / 2)
		return true;
	work->budget = 0;
	return false;
}

/* Neighbours are mostly samples of one task, so its answer is remembered. */
static bool zenpmu_action_task_changed(struct zenpmu_work *work,
				       const struct zenpmu_entry *entry)
{
	struct zenpmu_check *check = &work->backlog->check;

	if (entry->tid != check->tid || entry->task_hash != check->task_hash) {
		check->tid = entry->tid;
		check->task_hash = entry->task_hash;
		check->changed =
			zenpmu_names_changed(entry->tid, entry->task_hash);
		work->budget -= COST_TASK;
	}
	return check->changed;
}

/*
 * Samples at risk overtake the others, and are merged. Neither may happen to
 * one that has no period: its reader may rely on their number and order. perf
 * takes the differences between counts in the order in which it gets them, so
 * samples that carry counts are at risk all together or not at all.
 */
static void zenpmu_action_check_entry(struct zenpmu_work *work,
				      struct zenpmu_entry *entry)
{
	struct zenpmu_backlog *backlog = work->backlog;
	bool cumulative = entry->key->cumulative;

	if (entry->at_risk || !entry->key->allowed ||
	    zenpmu_entry_stream(entry)->config.keeps_order)
		return;
	if (!(cumulative && backlog->check.cumulative_at_risk) &&
	    !zenpmu_action_task_changed(work, entry))
		return;

	entry->at_risk = true;
	backlog->at_risk_bytes += entry->record_bytes;
	backlog->at_risk_grain.exhausted = false;
	if (cumulative && !backlog->check.cumulative_at_risk) {
		backlog->check.cumulative_at_risk = true;
		zenpmu_queue_rewind(&backlog->queue);
	}
}

static void zenpmu_action_check(struct zenpmu_work *work)
{
	struct zenpmu_backlog *backlog = work->backlog;
	struct zenpmu_queue *q = &backlog->queue;

	if (zenpmu_action_begins(backlog, ZENPMU_SWEEP_CHECK)) {
		zenpmu_queue_rewind(q);
		backlog->check.tid = 0;
		backlog->check.changed = false;
		/* Those that were at risk before have all been delivered. */
		if (!backlog->at_risk_bytes) {
			backlog->at_risk_grain = (struct zenpmu_grain){};
			backlog->check.cumulative_at_risk = false;
		}
	}

	for (; q->cursor && work->budget > 0; work->budget -= COST_VISIT) {
		struct zenpmu_entry *entry = q->cursor;

		zenpmu_queue_advance(q);
		zenpmu_action_check_entry(work, entry);
	}

	if (!q->cursor) {
		backlog->sweep = ZENPMU_SWEEP_NONE;
		backlog->check.due = false;
		backlog->check.at = jiffies;
	}
}

static void zenpmu_action_compact(struct zenpmu_work *work)
{
	struct zenpmu_backlog *backlog = work->backlog;
	struct zenpmu_queue *q = &backlog->queue;

	if (zenpmu_action_begins(backlog, ZENPMU_SWEEP_COMPACT)) {
		zenpmu_queue_compact_start(q);
		/* Next time a finer grain may do, if the reader takes some. */
		backlog->grain.shift -= !!backlog->grain.shift;
		backlog->grain.across = false;
	}

	while (q->compacted && work->budget > 0) {
		if (!q->cursor ||
		    zenpmu_action_affords(work, q->cursor->payload_bytes))
			work->budget -=
				3 * COST_VISIT + zenpmu_queue_compact_step(q);
	}
	if (!q->compacted)
		backlog->sweep = ZENPMU_SWEEP_NONE;
}

static void zenpmu_action_merged(struct zenpmu_work *work,
				 struct zenpmu_merged merged,
				 unsigned int cause)
{
	struct zenpmu_stream *stream = zenpmu_entry_stream(merged.kept);

	if (merged.kept->key != merged.removed->key)
		zenpmu_account_move(work->ring, merged.removed, stream);
	if (!(READ_ONCE(stream->merge_causes) & cause))
		WRITE_ONCE(stream->merge_causes, stream->merge_causes | cause);

	/* They still wait, although the removal takes them off the total. */
	work->backlog->overflows += merged.removed->overflows;
	zenpmu_backlog_remove(work->backlog, merged.removed);
	work->budget -= COST_MERGE;
}

/* Merges until *@bytes, which is one of the backlog's totals, is at @target. */
static void zenpmu_action_merge(struct zenpmu_work *work, unsigned int cause,
				const u64 *bytes, u64 target)
{
	struct zenpmu_backlog *backlog = work->backlog;
	bool at_risk = cause == ZENPMU_MERGED_AT_RISK;
	struct zenpmu_grain *grain = at_risk ? &backlog->at_risk_grain :
					       &backlog->grain;

	if (zenpmu_action_begins(backlog, at_risk ? ZENPMU_SWEEP_MERGE_AT_RISK :
						    ZENPMU_SWEEP_MERGE))
		zenpmu_merge_start(&backlog->merge, &backlog->queue);

	while (*bytes > target && !grain->exhausted && work->budget > 0) {
		struct zenpmu_merged merged;

		/* The end of the queue clears the sweep's table. */
		work->budget -= backlog->queue.cursor ?
					2 * COST_VISIT :
					sizeof(backlog->merge.last);
		merged = zenpmu_merge_step(&backlog->merge, &backlog->queue,
					   grain, at_risk);
		if (merged.kept)
			zenpmu_action_merged(work, merged, cause);
	}
	if (backlog->grain.exhausted && !at_risk)
		backlog->grain_retry = backlog->queue.nr_entries / 8;
}

/* What would have held the stall unmerged. Noted here, under stream->lock. */
static void zenpmu_action_note_stall(struct zenpmu_backlog *backlog,
				     struct zenpmu_stream *stream)
{
	struct zenpmu_stream_stats *stats = stream->config.stats;
	u64 peak = backlog->peak_overflows;

	WRITE_ONCE(stats->merge_causes,
		   stats->merge_causes | READ_ONCE(stream->merge_causes));
	WRITE_ONCE(stats->stall_bytes,
		   max(stats->stall_bytes,
		       peak * div64_u64(backlog->admitted_live_bytes,
					backlog->nr_admitted)));
	WRITE_ONCE(stats->stall_memory,
		   max(stats->stall_memory,
		       peak * div64_u64(backlog->admitted_memory_bytes,
					backlog->nr_admitted)));
}

/*
 * A merged sample stands for the stretches up to its two neighbours. No sample is
 * left there, and unless they are marked too they would pass for live.
 */
static void zenpmu_action_note_time(struct zenpmu_backlog *backlog,
				    struct zenpmu_stream_stats *stats, u64 time,
				    bool merged)
{
	u64 before = backlog->replayed_time;

	zenpmu_account_time(merged ? &stats->merged_at : &stats->replayed_at,
			    time);
	if ((merged || backlog->replayed_was_merged) && before && before < time)
		stats->merged_at = zenpmu_timeline_with_span(stats->merged_at,
							     before, time);
	backlog->replayed_time = time;
	backlog->replayed_was_merged = merged;
}

/*
 * perf record --aio leaves without emptying the ring. So once the reader has
 * come back, and its last read may be behind it, a replayed sample goes on
 * reading as lost until the tail has passed it. That takes the probe, which
 * brings the figure up to date as the reader enters the system call that asks
 * for it.
 */
static void zenpmu_action_refund(struct zenpmu_work *work,
				 struct zenpmu_stream *stream, u64 overflows)
{
	struct zenpmu_backlog *backlog = work->backlog;

	if (backlog->has_read && backlog->has_called &&
	    stream->key.ring == work->ring &&
	    atomic_long_read(&zenpmu_live[ZENPMU_LIVE_PROBES]))
		zenpmu_account_unread(work->ring, stream, overflows,
				      backlog->batch);
	else
		zenpmu_account_lost(stream, stream->event, -overflows);
}

/*
 * No later sample may come to take the carry, so the stream's last entry does.
 */
static void zenpmu_action_take_carry(struct zenpmu_backlog *backlog,
				     struct zenpmu_entry *entry)
{
	struct zenpmu_stream *stream = zenpmu_entry_stream(entry);
	struct zenpmu_sum carry;

	if (likely(!atomic64_read(&stream->carry)) ||
	    zenpmu_ledger_read(stream->config.ledger, ZENPMU_QUEUED) >
		    entry->overflows + ZENPMU_MAX_CARRY)
		return;
	carry = zenpmu_account_take_carry(stream);
	entry->overflows += carry.overflows;
	entry->weight += carry.weight;
	backlog->overflows += carry.overflows;
}

/* Returns whether the entry is done with, delivered or not. */
static bool zenpmu_action_output(struct zenpmu_work *work,
				 struct zenpmu_entry *entry)
{
	struct zenpmu_stream *stream = zenpmu_entry_stream(entry);
	struct zenpmu_ledger *ledger = stream->config.ledger;
	struct zenpmu_backlog *backlog = work->backlog;
	bool is_last = backlog->queue.nr_entries == 1;
	struct zenpmu_ring *ring = work->ring;
	struct zenpmu_replay_request request = {
		.entry = entry,
		/*
		 * Until the reader is back, the room is better spent on
		 * samples.
		 */
		.lost = backlog->has_read || is_last ?
				atomic64_read(&ring->lost) :
				0,
		/*
		 * A wake-up visits every event of the ring, so there are few.
		 */
		.wake = !backlog->has_woken || is_last,
	};
	struct zenpmu_replay_result result = {};
	struct zenpmu_sum sum;
	bool fails;

	if (backlog->was_refused ||
	    (zenpmu_stream_is_paused(stream) && !work->ignores_pause))
		return false;

	zenpmu_action_take_carry(backlog, entry);
	fails = zenpmu_knob_take(&stream->config.knobs[ZENPMU_FAIL_EMIT]);
	if (!fails)
		result = zenpmu_replay(ring, &request);
	work->in_guest = result.postponed;
	if (result.postponed)
		return false;
	/*
	 * The core may have needed room for a LOST record of its own too. Each
	 * try adds to that record, so the next waits for a read. If even an
	 * empty ring refuses, as a paused one does, there is nothing to wait
	 * for.
	 */
	if (!fails && !result.written && zenpmu_ring_fill(ring)) {
		backlog->was_refused = true;
		return false;
	}

	sum = (struct zenpmu_sum){ entry->overflows, entry->weight };
	zenpmu_action_note_stall(backlog, stream);
	if (result.written) {
		backlog->has_woken = true;
		if (result.lost_reported)
			atomic64_sub(request.lost, &ring->lost);
		zenpmu_account_emitted(stream, sum, result.time);
		zenpmu_ledger_add(ledger, ZENPMU_REPLAYED, 1);
		zenpmu_action_note_time(backlog, stream->config.stats,
					result.time, sum.overflows > 1);
		if (unlikely(result.restamped))
			zenpmu_ledger_add(ledger, ZENPMU_RESTAMPED, 1);
		zenpmu_action_refund(work, stream, sum.overflows);
	} else {
		zenpmu_account_dropped(stream,
				       fails ? ZENPMU_DROPPED_EMIT_FAILED :
					       ZENPMU_DROPPED_RING_FULL,
				       sum);
		zenpmu_account_time(&stream->config.stats->lost_at, result.time);
		/* The core's own LOST record will tell of one. */
		atomic64_add(sum.overflows - !fails, &ring->lost);
	}
	zenpmu_account_queued(stream, -sum.overflows, -sum.weight);
	return true;
}

/* Returns whether the next entry can follow at once. */
static bool zenpmu_action_replay_entry(struct zenpmu_work *work,
				       struct zenpmu_entry *entry)
{
	struct zenpmu_stream *stream = zenpmu_entry_stream(entry);
	struct zenpmu_ring *ring = work->ring;
	u64 head = zenpmu_ring_head(ring);
	bool here, done = true;

	raw_spin_lock(&stream->lock);
	here = stream->event &&
	       zenpmu_ring_is(ring, READ_ONCE(stream->event->rb));
	if (here)
		done = zenpmu_action_output(work, entry);
	raw_spin_unlock(&stream->lock);
	if (!done)
		return false;

	if (!here) {
		zenpmu_account_discard(entry);
		atomic64_add(entry->overflows, &ring->lost);
	}
	work->budget -= COST_REPLAY + entry->record_bytes / 2;
	work->backlog->check.replayed++;
	/*
	 * Last, or the queue could look empty to an NMI, which would overtake
	 * it.
	 */
	zenpmu_backlog_remove(work->backlog, entry);

	/*
	 * If we have interrupted another writer, the core publishes the head
	 * only when that one is done. Until then we cannot see the room shrink.
	 */
	return !here || zenpmu_ring_head(ring) != head;
}

/* The next entry at risk, or NULL if the budget has run out on the way. */
static struct zenpmu_entry *zenpmu_action_next_at_risk(struct zenpmu_work *work)
{
	struct zenpmu_queue *q = &work->backlog->queue;

	if (zenpmu_action_begins(work->backlog, ZENPMU_SWEEP_REPLAY_AT_RISK))
		zenpmu_queue_rewind(q);
	for (; q->cursor && work->budget > 0; work->budget -= COST_VISIT) {
		if (q->cursor->at_risk)
			return q->cursor;
		zenpmu_queue_advance(q);
	}
	return NULL;
}

static bool zenpmu_action_replay(struct zenpmu_work *work,
				 struct zenpmu_action action)
{
	struct zenpmu_backlog *backlog = work->backlog;
	struct zenpmu_snapshot *snapshot = &work->snapshot;
	bool at_risk = action.verb == ZENPMU_REPLAY_AT_RISK;
	bool any = false;

	while (work->budget > 0 && (!at_risk || backlog->at_risk_bytes)) {
		struct zenpmu_entry *entry =
			at_risk ? zenpmu_action_next_at_risk(work) :
				  zenpmu_queue_oldest(&backlog->queue);

		if (!entry)
			return any || work->budget <= 0;
		snapshot->fill = zenpmu_ring_fill(work->ring);
		if (!zenpmu_policy_may_replay(snapshot, action.bytes,
					      entry->record_bytes))
			return any;
		if (!zenpmu_action_affords(work, entry->record_bytes))
			break;
		if (!zenpmu_action_replay_entry(work, entry))
			return false;

		any = true;
		snapshot->write = ZENPMU_WRITE_NONE;
		if (action.verb == ZENPMU_REPLAY_ONE)
			break;
	}
	return true;
}

bool zenpmu_action_run(struct zenpmu_work *work, struct zenpmu_action action)
{
	struct zenpmu_backlog *backlog = work->backlog;

	lockdep_assert_held(&work->ring->lock);
	switch (action.verb) {
	case ZENPMU_WAIT:
		return false;
	case ZENPMU_CHECK_TASKS:
		zenpmu_action_check(work);
		break;
	case ZENPMU_COMPACT:
		zenpmu_action_compact(work);
		break;
	case ZENPMU_MERGE_FOR_MEMORY:
		zenpmu_action_merge(work, ZENPMU_MERGED_FOR_MEMORY,
				    &backlog->memory_bytes,
				    zenpmu_backlog_memory_target(work->ring));
		break;
	case ZENPMU_MERGE_FOR_LAST_READ:
		zenpmu_action_merge(work, ZENPMU_MERGED_FOR_LAST_READ,
				    &backlog->record_bytes, action.bytes);
		break;
	case ZENPMU_MERGE_AT_RISK:
		zenpmu_action_merge(work, ZENPMU_MERGED_AT_RISK,
				    &backlog->at_risk_bytes, action.bytes);
		break;
	case ZENPMU_REPLAY_ONE:
	case ZENPMU_REPLAY_AT_RISK:
	case ZENPMU_REPLAY:
		return zenpmu_action_replay(work, action);
	}
	return true;
}
