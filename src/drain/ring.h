/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The drain's record of a perf ring, shared by all the streams that write to
 * it. The core's own structure is private, but the ring's control page is UAPI,
 * so we hold a reference on that. mapping.c finds it.
 *
 * The core lets only one CPU write to a ring at a time: the CPU that its events
 * are bound to or, if they follow a task, the one where that task runs. We call
 * that the ring's CPU.
 */
#ifndef ZENPMU_RING_H
#define ZENPMU_RING_H

#include <linux/irq_work.h>
#include <linux/mm.h>
#include <linux/perf_event.h>
#include <linux/workqueue.h>

struct zenpmu_backlog;
struct zenpmu_quota;

/*
 * The address of the core's ring is not enough, since addresses recur and a
 * user can keep a dead ring's control page alive. With the rest, such a user
 * can only mislead their own events, and never gets two CPUs to write one
 * backlog.
 */
struct zenpmu_ring_key {
	const void *rb;			/* compared, and lent to a stand-in */
	struct mm_struct *mm;		/* the reader's */
	struct task_struct *task;	/* if @cpu is -1 */
	int cpu;
};

struct zenpmu_ring {
	/* Fixed once it has been found. It holds the key's mm and task. */
	struct zenpmu_ring_key key;
	struct page *page;
	const struct perf_event_mmap_page *control;
	u64 size;		/* from the mapping: the reader cannot alter it */
	u64 watermark;		/* the fill at which the core wakes the reader */
	unsigned long address;	/* of the mapping, when it was found */
	bool can_wait;		/* it has data pages, and they are not overwritten */
	struct zenpmu_quota *quota;

	struct zenpmu_backlog __rcu *backlog;	/* only around a stall */
	u32 max_bytes;		/* of a sample that may wait; only grows */
	atomic64_t lost;	/* drops that no LOST record has told of yet */
	unsigned long retry_at;	/* in jiffies, after memory was refused */

	/* Guards the backlog's consumer side, and all down to @dead. */
	raw_spinlock_t lock;
	struct list_head streams, hung_up_streams;
	struct list_head unsettled;	/* streams whose lost_samples is to change */
	unsigned int nr_paused;
	bool dead;

	unsigned int users;		/* under mapping.c's mutex */
	struct hlist_node hash_entry;
	struct hlist_node active_entry;
	struct irq_work irq_work;
	struct irq_work hard_irq_work;	/* these two stand in for it: see poll.c */
	struct work_struct remote_work;
	struct work_struct local_work;
	struct rcu_work free_work;
};

/* Readers hold rcu_read_lock() or have interrupts off. */
#define zenpmu_dereference(p) \
	rcu_dereference_check(p, rcu_read_lock_sched_held())

/* A page that only we hold belongs to a ring that is gone. */
static inline bool zenpmu_ring_is_mapped(const struct zenpmu_ring *ring)
{
	return page_count(ring->page) > 1;
}

static inline bool zenpmu_ring_is(const struct zenpmu_ring *ring,
				  const void *rb)
{
	return ring->key.rb == rb && zenpmu_ring_is_mapped(ring);
}

/* A producer's NMI and the worker that attaches a stream may both be here. */
static inline void zenpmu_ring_raise_max_bytes(struct zenpmu_ring *ring,
					       u32 bytes)
{
	u32 old = READ_ONCE(ring->max_bytes);

	while (old < bytes && !try_cmpxchg(&ring->max_bytes, &old, bytes))
		;
}

static inline u64 zenpmu_ring_head(const struct zenpmu_ring *ring)
{
	return READ_ONCE(ring->control->data_head);
}

static inline u64 zenpmu_ring_tail(const struct zenpmu_ring *ring)
{
	return READ_ONCE(ring->control->data_tail);
}

/* The reader can write anything there; nonsense reads as a full ring. */
static inline u64 zenpmu_ring_fill(const struct zenpmu_ring *ring)
{
	return min(zenpmu_ring_head(ring) - zenpmu_ring_tail(ring), ring->size);
}

#endif
