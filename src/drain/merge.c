// SPDX-License-Identifier: GPL-2.0
/* Which waiting samples are merged, and which of two stands for both. */
#include <linux/string.h>

#include "merge.h"

/* Keeps the sum of two entries' overflows within 32 bits. */
#define MAX_SHIFT 29

/* A xorshift generator: the kernel's own takes a lock. */
static u32 zenpmu_merge_random(struct zenpmu_merge *merge)
{
	merge->seed ^= merge->seed << 13;
	merge->seed ^= merge->seed >> 17;
	merge->seed ^= merge->seed << 5;
	return merge->seed;
}

/*
 * Odds in proportion to the two weights are unbiased, but leave the noise of a
 * small sample. So they lean to the spot that earlier merges have taken weight
 * from, which keeps each spot's total within a few entries of the truth. The
 * lean is bounded by the lighter weight, or the odds would be cut off on one
 * side only, and light entries would gain.
 */
static bool zenpmu_merge_keeps_older(struct zenpmu_merge *merge,
				     const struct zenpmu_entry *older,
				     const struct zenpmu_entry *newer)
{
	s64 *older_owed = &merge->owed[older->spot % ZENPMU_MERGE_SPOTS];
	s64 *newer_owed = &merge->owed[newer->spot % ZENPMU_MERGE_SPOTS];
	u64 both = older->weight + newer->weight;
	s64 lighter = min(older->weight, newer->weight);
	s64 lean, moved;
	u64 draw;
	bool keep;

	/* Only the newer one's counts include the other's. */
	if (newer->key->cumulative || !both)
		return false;

	draw = (u64)zenpmu_merge_random(merge) << 32;
	draw |= zenpmu_merge_random(merge);
	lean = clamp((*older_owed - *newer_owed) / 2, -lighter, lighter);
	keep = (s64)(draw % both) < (s64)older->weight + lean;
	moved = keep ? newer->weight : -older->weight;
	*older_owed -= moved;
	*newer_owed += moved;
	return keep;
}

static bool zenpmu_merge_may_cross(const struct zenpmu_merge *merge,
				   const struct zenpmu_merge_key *key)
{
	return !key->cumulative && READ_ONCE(key->ring) == merge->ring;
}

static bool zenpmu_merge_matches(const struct zenpmu_merge *merge,
				 const struct zenpmu_entry *older,
				 const struct zenpmu_entry *newer, bool across)
{
	if (!older)
		return false;
	if (older->key == newer->key)
		return !newer->key->per_task || older->tid == newer->tid;
	return across && older->key->attr_hash == newer->key->attr_hash &&
	       zenpmu_merge_may_cross(merge, older->key);
}

void zenpmu_merge_start(struct zenpmu_merge *merge, struct zenpmu_queue *q)
{
	zenpmu_queue_rewind(q);
	memset(merge->last, 0, sizeof(merge->last));
	merge->sweep = (u64)zenpmu_merge_random(merge) << 32 |
		       (u32)(merge->sweep + 1);
	merge->kept = 0;
	merge->unpaired = 0;
	merge->too_heavy = 0;
}

/*
 * Merging within events leaves each of them an entry, however coarse the grain.
 * When those make up a third of the queue, as with a thousand threads and a
 * ring that holds fifty DWARF stacks, doubling the grain would only starve the
 * busy threads.
 */
static void zenpmu_merge_coarsen(const struct zenpmu_merge *merge,
				 struct zenpmu_grain *grain)
{
	if (!grain->across && merge->unpaired * 3 > merge->kept)
		grain->across = true;
	else if (merge->too_heavy && grain->shift < MAX_SHIFT)
		grain->shift++;
	else
		grain->exhausted = true;
}

/* Busy events that shared a slot would push each other out, and never pair. */
static struct zenpmu_entry **zenpmu_merge_last(struct zenpmu_merge *merge,
					       struct zenpmu_merge_key *key,
					       bool across)
{
	if (across || READ_ONCE(key->ring) != merge->ring)
		return &merge->last[(across ? key->attr_hash : key->id) %
				    ZENPMU_MERGE_SLOTS];
	if (key->sweep != merge->sweep)
		key->last = NULL;
	key->sweep = merge->sweep;
	return &key->last;
}

struct zenpmu_merged zenpmu_merge_step(struct zenpmu_merge *merge,
				       struct zenpmu_queue *q,
				       struct zenpmu_grain *grain,
				       bool at_risk_only)
{
	struct zenpmu_entry *entry = q->cursor, **last;
	struct zenpmu_merged merged = {};
	bool across;

	if (!entry) {
		zenpmu_merge_coarsen(merge, grain);
		zenpmu_merge_start(merge, q);
		return merged;
	}
	zenpmu_queue_advance(q);
	if (!entry->key->allowed || (at_risk_only && !entry->at_risk))
		return merged;

	across = grain->across && zenpmu_merge_may_cross(merge, entry->key);
	last = zenpmu_merge_last(merge, entry->key, across);
	if (!zenpmu_merge_matches(merge, *last, entry, across))
		merge->unpaired++;
	else if ((*last)->overflows + entry->overflows > 2U << grain->shift)
		merge->too_heavy++;
	else if (zenpmu_merge_keeps_older(merge, *last, entry))
		merged = (struct zenpmu_merged){ *last, entry };
	else
		merged = (struct zenpmu_merged){ entry, *last };

	if (merged.kept) {
		merged.kept->overflows += merged.removed->overflows;
		merged.kept->weight += merged.removed->weight;
	} else {
		merge->kept++;
	}
	*last = merged.kept ?: entry;
	return merged;
}

void zenpmu_merge_forget(struct zenpmu_merge *merge, struct zenpmu_entry *entry)
{
	unsigned int by_id = entry->key->id % ZENPMU_MERGE_SLOTS;
	unsigned int by_attr = entry->key->attr_hash % ZENPMU_MERGE_SLOTS;

	/*
	 * The event may have moved on to another ring, whose sweep uses this
	 * too.
	 */
	if (READ_ONCE(entry->key->last) == entry)
		cmpxchg(&entry->key->last, entry, NULL);
	if (merge->last[by_id] == entry)
		merge->last[by_id] = NULL;
	if (merge->last[by_attr] == entry)
		merge->last[by_attr] = NULL;
}
