/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A ring's backlog: its queue, the memory behind that, and the totals that the
 * policy goes by. It exists from when the ring is about to reach its mark until
 * shortly after the stall, so a reader that keeps up costs none of it.
 *
 * Producers find it under RCU and use only the queue's producer side and the
 * hints. The rest belongs to the holder of ring->lock.
 */
#ifndef ZENPMU_BACKLOG_H
#define ZENPMU_BACKLOG_H

#include "merge.h"
#include "policy.h"
#include "ring.h"
#include "stream.h"

/* What the queue's cursor is being used for. */
enum zenpmu_sweep {
	ZENPMU_SWEEP_NONE,
	ZENPMU_SWEEP_CHECK,
	ZENPMU_SWEEP_COMPACT,
	ZENPMU_SWEEP_MERGE,
	ZENPMU_SWEEP_MERGE_AT_RISK,
	ZENPMU_SWEEP_REPLAY_AT_RISK,
};

/* Looking for samples whose task has gone. */
struct zenpmu_check {
	bool due;
	bool cumulative_at_risk;
	unsigned long at, reader_at;	/* in jiffies: the last, and the reader's */
	unsigned long replayed;		/* entries, since the reader's last */
	/* The task that the sweep asked last, and its answer. */
	u32 tid, task_hash;
	bool changed;
};

struct zenpmu_backlog {
	struct zenpmu_queue queue;
	struct zenpmu_quota *quota;
	unsigned long limit;		/* on the queue's pages */
	unsigned long ceiling;		/* the same, but it falls only as they do */

	/* Hints for a producer, on when to have a pass run. */
	unsigned long low_spare;	/* with fewer spare pages than this */
	bool busy;			/* at once: the last pass left work */
	u64 tail;			/* if the ring's is no longer this */

	/* Of the entries that have been admitted. */
	u64 record_bytes, at_risk_bytes, memory_bytes, overflows;
	unsigned long nr_mergeable;

	enum zenpmu_state state;
	enum zenpmu_sweep sweep;
	struct zenpmu_check check;
	struct zenpmu_grain grain, at_risk_grain;
	unsigned long grain_retry;	/* entries to admit before another try */
	struct zenpmu_merge merge;

	bool has_read;		/* the reader has, since samples began to wait */
	bool has_called;	/* the probe has seen a system call of the reader's */
	bool has_woken;		/* a replay has woken it since its last read */
	bool was_refused;	/* the core has refused a replay since then */
	unsigned int batch;	/* counts the reader's system calls */
	unsigned long active_at;	/* in jiffies: when it last had work */

	/*
	 * For zenpmu_stream_stats: of all entries so far, and the worst moment.
	 */
	u64 nr_admitted, admitted_live_bytes, admitted_memory_bytes;
	u64 peak_overflows;
	/* The sample that this stall has replayed last. The time is 0 if none. */
	u64 replayed_time;
	bool replayed_was_merged;

	struct llist_head closed_streams;	/* to be freed outside the lock */
	struct rcu_work free_work;
};

static inline struct zenpmu_backlog *
zenpmu_ring_backlog(struct zenpmu_ring *ring)
{
	return rcu_dereference_protected(ring->backlog,
					 lockdep_is_held(&ring->lock));
}

/*
 * Whether a sample may have to wait once the ring holds @fill. Memory is
 * fetched by an irq_work, so it is asked for a sample ahead.
 */
static inline bool zenpmu_backlog_is_needed(const struct zenpmu_ring *ring,
					    u64 fill, u32 max_bytes)
{
	return !zenpmu_policy_admits(fill, ring->watermark,
				     zenpmu_policy_mark(ring->size), max_bytes);
}

/*
 * These allocate or free, and so take ring->lock themselves. They never sleep,
 * and need RCU for the ring. A new backlog is not yet the ring's.
 */
struct zenpmu_backlog *zenpmu_backlog_create(struct zenpmu_ring *ring);
/* Adds spare pages if there are few. Returns how many it had to allocate. */
unsigned int zenpmu_backlog_grow(struct zenpmu_ring *ring);
/* Frees some of the pages that the queue has released. */
void zenpmu_backlog_trim(struct zenpmu_ring *ring);

/* Of a backlog that is no ring's any more. What waits in it is dropped. */
void zenpmu_backlog_free(struct zenpmu_backlog *backlog,
			 struct workqueue_struct *wq);

/* The rest needs ring->lock, for as long as the backlog is a ring's. */
bool zenpmu_backlog_admit(struct zenpmu_backlog *backlog);
/* The entry's overflows have been booked, or another entry has taken them. */
void zenpmu_backlog_remove(struct zenpmu_backlog *backlog,
			   struct zenpmu_entry *entry);
/* Reuses released pages as spare ones. Returns how many more are wanted. */
unsigned long zenpmu_backlog_refill(struct zenpmu_ring *ring);
/* What merging for memory brings @memory_bytes down to. */
u64 zenpmu_backlog_memory_target(struct zenpmu_ring *ring);
/* Fills in what @snapshot says of the backlog. */
void zenpmu_backlog_snapshot(struct zenpmu_ring *ring,
			     struct zenpmu_snapshot *snapshot);

#endif
