/* SPDX-License-Identifier: GPL-2.0 */
/* A queue that is merged and compacted as actions.c does it. */
#ifndef UNIT_MERGING_H
#define UNIT_MERGING_H

#include "../../src/drain/merge.c"
#include "pages.h"

#define MAX_EVENTS	1000

static struct zenpmu_merge merge;
static struct zenpmu_grain grain;
static struct zenpmu_merge_key keys[MAX_EVENTS];
static unsigned long memory_bytes, nr_steps;
/* Sees each merge, while the entry that goes is still there. */
static void (*on_merge)(struct zenpmu_merged merged);

/* The events have equal attributes, and ids as perf record -p gets on 8 CPUs. */
static inline void reset_merging(unsigned int events)
{
	reset_queue();
	merge = (struct zenpmu_merge){ .ring = &queue, .seed = any_u64() | 1 };
	grain = (struct zenpmu_grain){};
	memory_bytes = 0;
	nr_steps = 0;
	for (unsigned int i = 0; i < events; i++)
		keys[i] = (struct zenpmu_merge_key){
			.id = 5 + 8 * i, .attr_hash = 77, .allowed = true, .ring = &queue,
		};
}

/* Queues one overflow. The caller may write the payload afterwards. */
static inline struct zenpmu_entry *push(struct zenpmu_entry sample)
{
	struct zenpmu_entry *entry;

	if (!zenpmu_queue_spare_pages(&queue))
		add_pages(1);
	zenpmu_queue_begin(&queue);
	entry = zenpmu_queue_reserve(&queue, sample.payload_bytes);
	*entry = sample;
	entry->overflows = 1;
	zenpmu_queue_end(&queue);
	memory_bytes += sizeof(*entry) + entry->payload_bytes;
	return zenpmu_queue_admit(&queue);
}

static inline void drop(struct zenpmu_entry *entry)
{
	memory_bytes -= sizeof(*entry) + entry->payload_bytes;
	zenpmu_merge_forget(&merge, entry);
	zenpmu_queue_remove(&queue, entry);
	free_released();
}

static inline void merge_step(bool at_risk_only)
{
	struct zenpmu_merged merged = zenpmu_merge_step(&merge, &queue, &grain,
							at_risk_only);

	nr_steps++;
	if (!merged.kept)
		return;
	if (on_merge)
		on_merge(merged);
	drop(merged.removed);
}

/* @total is memory_bytes or queue.nr_entries. */
static inline void merge_down(const unsigned long *total, unsigned long target)
{
	/* One sweep for each grain, one to go across, and one that finds nothing. */
	unsigned long last_step = nr_steps + (MAX_SHIFT + 3) * (queue.nr_entries + 1);

	zenpmu_merge_start(&merge, &queue);
	while (*total > target && !grain.exhausted && expect(nr_steps < last_step))
		merge_step(false);
}

/* Keeps a stall within @pages, which merging has to be able to do. */
static inline void make_room(unsigned long pages)
{
	if (pages_in_use() < pages)
		return;
	merge_down(&memory_bytes, (pages - 2) * ZENPMU_PAGE_DATA / 4 * 3);
	compact();
	grain.shift -= !!grain.shift;
	grain.across = false;
	expect(pages_in_use() < pages);
}

#endif
