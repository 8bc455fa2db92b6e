/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merging: one waiting sample comes to stand for another too, with the sum of
 * their periods, and the other is removed. Pure, like the queue, and part of
 * its consumer.
 *
 * A sweep goes over the queue from the oldest entry on, and lets each entry
 * join the last one of the same event while the two stand for no more than
 * @grain overflows. The grain is common to the ring, so every event is thinned
 * as if it had been sampled at 1/grain of its rate, and an idle thread's event
 * takes no room from a busy one's. If a whole sweep is not enough, the next has
 * twice the grain.
 */
#ifndef ZENPMU_MERGE_H
#define ZENPMU_MERGE_H

#include "queue.h"

/* A prime, since the ids of a ring's events go up in equal steps. */
#define ZENPMU_MERGE_SLOTS	251
#define ZENPMU_MERGE_SPOTS	128

/* What merging needs to know of an event. */
struct zenpmu_merge_key {
	u32 id;
	u32 attr_hash;
	bool allowed;		/* its samples carry their period */
	bool cumulative;	/* they carry counts: PERF_SAMPLE_READ */
	bool per_task;		/* and those counts are each task's own */
	/*
	 * Only the events that are attached to it are merged with one another.
	 */
	const void *ring;
	/*
	 * That ring's: the event's last entry that was kept in sweep number
	 * @sweep.
	 */
	struct zenpmu_entry *last;
	u64 sweep;
};

/* How far merging has had to go for one purpose. Start from zero. */
struct zenpmu_grain {
	u8 shift;		/* an entry may stand for 2 << shift overflows */
	bool across;		/* events of equal attributes may be merged */
	bool exhausted;		/* no two entries can be merged at any grain */
};

struct zenpmu_merge {
	const void *ring;	/* only ever compared */
	u32 seed;		/* never 0 */
	/*
	 * The sweep's tallies: entries that stay, and why they joined no other.
	 */
	unsigned long kept, unpaired, too_heavy;
	u64 sweep;		/* drawn anew for each, so that no two rings' agree */
	/*
	 * The last entry that was kept: by attributes, or by event if it has
	 * left.
	 */
	struct zenpmu_entry *last[ZENPMU_MERGE_SLOTS];
	/* The weight that merging has taken from each spot so far. */
	s64 owed[ZENPMU_MERGE_SPOTS];
};

/*
 * @kept has the weight of both. The caller removes @removed, which is intact.
 */
struct zenpmu_merged {
	struct zenpmu_entry *kept, *removed;
};

void zenpmu_merge_start(struct zenpmu_merge *merge, struct zenpmu_queue *q);

/*
 * Visits the entry at the cursor; with @at_risk_only it passes over those that
 * are not. At the end of the queue it coarsens @grain and starts again. Both
 * results are NULL if nothing was merged.
 */
struct zenpmu_merged zenpmu_merge_step(struct zenpmu_merge *merge,
				       struct zenpmu_queue *q,
				       struct zenpmu_grain *grain,
				       bool at_risk_only);

/* Before @entry leaves the queue for any other reason. */
void zenpmu_merge_forget(struct zenpmu_merge *merge,
			 struct zenpmu_entry *entry);

#endif
