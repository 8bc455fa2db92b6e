/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How full a perf ring is. The core's structure is private, but the ring's
 * control page is UAPI, so we hold a reference on that.
 */
#ifndef ZENPMU_RING_H
#define ZENPMU_RING_H

#include <linux/mm.h>
#include <linux/perf_event.h>

/* There is one for each control page, whatever the number of its events. */
struct zenpmu_ring {
	const void *rb;		/* only ever compared */
	struct page *page;
	const struct perf_event_mmap_page *control;
	u64 size;		/* from the mapping: the reader cannot alter it */
	u64 mark;		/* samples fill it up to here */
	bool writable;		/* else the core overwrites old records */
	unsigned int users;
	struct hlist_node entry;
};

/* Addresses recur. A page that only we hold belongs to a ring that is gone. */
static inline bool zenpmu_ring_is(const struct zenpmu_ring *ring, const void *rb)
{
	return ring->rb == rb && page_count(ring->page) > 1;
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

/*
 * Looks for @rb among the mappings of @mm. Records of up to @record bytes must
 * be able to reach the reader's watermark. NULL if it is not there, -EAGAIN if
 * @mm is busy. Both sleep; put after a grace period.
 */
struct zenpmu_ring *zenpmu_ring_get(struct mm_struct *mm, const void *rb,
				    u32 record);
void zenpmu_ring_put(struct zenpmu_ring *ring);

#endif
