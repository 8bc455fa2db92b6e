// SPDX-License-Identifier: GPL-2.0
/* A backlog's memory, and its totals. */
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "account.h"
#include "backlog.h"
#include "quota.h"

/* These may run with interrupts off, so each call does only so much. */
#define MAX_GROW_PAGES 20
#define MAX_TRIM_PAGES 32
/* inject_sample makes up to 1,024 samples before any irq_work can run. */
#define PAUSED_SPARE_PAGES 64
/* Two ticks of 4 ms, if 8 KiB of stack come 16,000 times a second. */
#define PAGES_UNTIL_POLL (SZ_1M / PAGE_SIZE)
/* The backlog itself takes one page, which counts against the caps too. */
#define OWN_PAGES 1

static_assert(sizeof(struct zenpmu_backlog) <= PAGE_SIZE);

static u64 zenpmu_backlog_memory_of(const struct zenpmu_entry *entry)
{
	return sizeof(*entry) + entry->payload_bytes;
}

/* Room for the two samples that may come before an irq_work has run. */
static unsigned long zenpmu_backlog_low_spare(struct zenpmu_ring *ring)
{
	size_t bytes = sizeof(struct zenpmu_entry) + READ_ONCE(ring->max_bytes);

	return DIV_ROUND_UP(2 * bytes, ZENPMU_PAGE_DATA);
}

/*
 * Merging has to begin while producers still have some pages to go on with.
 * Each sample brings one pass, and that moves only three or four DWARF stacks.
 * A compaction at this pace needs a quarter of the limit, or else enough to last
 * until the poller comes.
 */
static unsigned long zenpmu_backlog_headroom(struct zenpmu_ring *ring,
					     unsigned long limit)
{
	unsigned long pages = max(limit / 8, zenpmu_backlog_low_spare(ring));

	if (READ_ONCE(ring->max_bytes) <= PAGE_SIZE)
		return pages;
	return max(pages, min(limit / 4, PAGES_UNTIL_POLL));
}

static unsigned long
zenpmu_backlog_used_pages(const struct zenpmu_backlog *backlog)
{
	return backlog->queue.nr_pages -
	       zenpmu_queue_spare_pages(&backlog->queue);
}

static bool zenpmu_backlog_can_merge(const struct zenpmu_backlog *backlog)
{
	return backlog->nr_mergeable > 1 && !backlog->grain.exhausted;
}

struct zenpmu_backlog *zenpmu_backlog_create(struct zenpmu_ring *ring)
{
	struct zenpmu_quota *quota = ring->quota;
	struct zenpmu_backlog *backlog = NULL;
	struct zenpmu_page *page = NULL;

	if (zenpmu_quota_limit(quota, 0) > OWN_PAGES)
		backlog = zenpmu_quota_alloc_page(quota);
	if (backlog)
		page = zenpmu_quota_alloc_page(quota);
	if (!page) {
		if (backlog)
			zenpmu_quota_free_page(quota, backlog);
		return NULL;
	}

	memset(backlog, 0, sizeof(*backlog));
	zenpmu_queue_init(&backlog->queue, page);
	refcount_inc(&quota->refs);
	backlog->quota = quota;
	backlog->limit = 1;
	backlog->tail = zenpmu_ring_tail(ring);
	backlog->merge.ring = ring;
	backlog->merge.seed = get_random_u32() | 1;
	backlog->active_at = jiffies;
	backlog->check.at = jiffies;
	backlog->check.reader_at = jiffies - 60 * HZ;
	return backlog;
}

/*
 * The limit can fall below what the queue holds: its cgroup fills up, or other
 * rings stall too. Merging down to it takes many passes, and samples that found
 * no page meanwhile would be dropped. So while merging is to be expected, the
 * queue may still grow a little, but never past what it was allowed before.
 */
static void zenpmu_backlog_set_limit(struct zenpmu_ring *ring,
				     unsigned long limit)
{
	struct zenpmu_backlog *backlog = zenpmu_ring_backlog(ring);
	unsigned long used = zenpmu_backlog_used_pages(backlog);
	unsigned long ceiling = 0;

	if (used > limit / 2 && zenpmu_backlog_can_merge(backlog) &&
	    !backlog->was_refused)
		ceiling = min(backlog->ceiling,
			      used + zenpmu_backlog_headroom(ring, backlog->ceiling));
	backlog->limit = limit;
	backlog->ceiling = max(ceiling, limit);
}

unsigned long zenpmu_backlog_refill(struct zenpmu_ring *ring)
{
	struct zenpmu_backlog *backlog = zenpmu_ring_backlog(ring);
	struct zenpmu_queue *q = &backlog->queue;
	unsigned long low = ring->nr_paused ? PAUSED_SPARE_PAGES :
					      zenpmu_backlog_low_spare(ring);
	unsigned long spare = zenpmu_queue_spare_pages(q), wanted;

	WRITE_ONCE(backlog->low_spare, low);
	zenpmu_queue_release_front(q);
	if (spare >= low || q->nr_pages >= backlog->ceiling)
		return 0;

	/* A short stall gets little, and a long one few interruptions. */
	wanted = low - spare + min(q->nr_pages, 16UL);
	wanted = min(wanted, backlog->ceiling - q->nr_pages);
	for (; wanted && q->released; wanted--)
		zenpmu_queue_add_page(q, zenpmu_queue_take_released(q));
	return wanted;
}

static void zenpmu_backlog_free_pages(struct zenpmu_quota *quota,
				      struct zenpmu_page *page)
{
	while (page) {
		struct zenpmu_page *next = page->next;

		zenpmu_quota_free_page(quota, page);
		page = next;
	}
}

unsigned int zenpmu_backlog_grow(struct zenpmu_ring *ring)
{
	struct zenpmu_page *pages = NULL, *page;
	struct zenpmu_backlog *backlog;
	unsigned long wanted = 0, held, limit, flags;
	unsigned int got;

	raw_spin_lock_irqsave(&ring->lock, flags);
	backlog = zenpmu_ring_backlog(ring);
	if (backlog) {
		held = OWN_PAGES + backlog->queue.nr_pages +
		       backlog->queue.nr_released;
		limit = max(zenpmu_quota_limit(ring->quota, held),
			    OWN_PAGES + 1UL);
		zenpmu_backlog_set_limit(ring, limit - OWN_PAGES);
		wanted = min_t(unsigned long, zenpmu_backlog_refill(ring),
			       MAX_GROW_PAGES);
	}
	raw_spin_unlock_irqrestore(&ring->lock, flags);
	if (!wanted)
		return 0;

	for (got = 0; got < wanted; got++) {
		page = zenpmu_quota_alloc_page(ring->quota);
		if (!page)
			break;
		page->next = pages;
		pages = page;
	}

	/* It may have been retired meanwhile, or grown by another CPU. */
	raw_spin_lock_irqsave(&ring->lock, flags);
	backlog = zenpmu_ring_backlog(ring);
	while (backlog && pages && backlog->queue.nr_pages < backlog->ceiling) {
		page = pages;
		pages = page->next;
		zenpmu_queue_add_page(&backlog->queue, page);
	}
	/* What the host cannot give is a limit too, until the next try. */
	if (backlog && got < wanted)
		backlog->limit = min(backlog->limit, backlog->queue.nr_pages);
	raw_spin_unlock_irqrestore(&ring->lock, flags);

	zenpmu_backlog_free_pages(ring->quota, pages);
	return got;
}

static void zenpmu_backlog_free_streams(struct llist_node *streams)
{
	struct zenpmu_stream *stream, *next;

	llist_for_each_entry_safe(stream, next, streams, free_entry)
		kfree(stream);
}

void zenpmu_backlog_trim(struct zenpmu_ring *ring)
{
	struct zenpmu_page *pages = NULL, *page;
	struct llist_node *streams = NULL;
	struct zenpmu_backlog *backlog;
	unsigned long flags;
	unsigned int i;

	raw_spin_lock_irqsave(&ring->lock, flags);
	backlog = zenpmu_ring_backlog(ring);
	for (i = 0; backlog && backlog->queue.released && i < MAX_TRIM_PAGES;
	     i++) {
		page = zenpmu_queue_take_released(&backlog->queue);
		page->next = pages;
		pages = page;
	}
	if (backlog)
		streams = llist_del_all(&backlog->closed_streams);
	raw_spin_unlock_irqrestore(&ring->lock, flags);

	zenpmu_backlog_free_pages(ring->quota, pages);
	zenpmu_backlog_free_streams(streams);
}

static void zenpmu_backlog_free_work(struct work_struct *work)
{
	struct zenpmu_backlog *backlog =
		container_of(to_rcu_work(work), typeof(*backlog), free_work);
	struct zenpmu_quota *quota = backlog->quota;
	struct zenpmu_queue *q = &backlog->queue;
	struct zenpmu_entry *entry;

	while (zenpmu_backlog_admit(backlog))
		;
	while ((entry = zenpmu_queue_oldest(q))) {
		zenpmu_account_discard(entry);
		zenpmu_backlog_remove(backlog, entry);
		cond_resched();
	}
	zenpmu_backlog_free_streams(llist_del_all(&backlog->closed_streams));

	q->last->next = q->released;
	while (q->first) {
		struct zenpmu_page *page = q->first;

		q->first = page->next;
		zenpmu_quota_free_page(quota, page);
		cond_resched();
	}
	zenpmu_quota_free_page(quota, backlog);
	zenpmu_quota_put(quota);
}

/* A producer may still be writing an entry, until a grace period has passed. */
void zenpmu_backlog_free(struct zenpmu_backlog *backlog,
			 struct workqueue_struct *wq)
{
	INIT_RCU_WORK(&backlog->free_work, zenpmu_backlog_free_work);
	queue_rcu_work(wq, &backlog->free_work);
}

bool zenpmu_backlog_admit(struct zenpmu_backlog *backlog)
{
	struct zenpmu_entry *entry = zenpmu_queue_admit(&backlog->queue);

	if (!entry)
		return false;

	backlog->record_bytes += entry->record_bytes;
	backlog->memory_bytes += zenpmu_backlog_memory_of(entry);
	backlog->overflows += entry->overflows;
	backlog->nr_mergeable += entry->key->allowed;
	backlog->nr_admitted++;
	backlog->admitted_live_bytes += entry->live_bytes;
	backlog->admitted_memory_bytes += zenpmu_backlog_memory_of(entry);

	/*
	 * A sweep that gains nothing must not be repeated for each new entry.
	 */
	if (backlog->grain.exhausted && !backlog->grain_retry--)
		backlog->grain.exhausted = false;
	return true;
}

void zenpmu_backlog_remove(struct zenpmu_backlog *backlog,
			   struct zenpmu_entry *entry)
{
	struct zenpmu_stream *stream = zenpmu_entry_stream(entry);

	backlog->record_bytes -= entry->record_bytes;
	backlog->memory_bytes -= zenpmu_backlog_memory_of(entry);
	backlog->overflows -= entry->overflows;
	backlog->nr_mergeable -= entry->key->allowed;
	if (entry->at_risk)
		backlog->at_risk_bytes -= entry->record_bytes;
	zenpmu_merge_forget(&backlog->merge, entry);
	zenpmu_queue_remove(&backlog->queue, entry);

	/* We may be under the runqueue's lock, where nothing can be freed. */
	if (refcount_dec_and_test(&stream->refs))
		llist_add(&stream->free_entry, &backlog->closed_streams);
}

u64 zenpmu_backlog_memory_target(struct zenpmu_ring *ring)
{
	struct zenpmu_backlog *backlog = zenpmu_ring_backlog(ring);
	/* A compaction leaves part of a page unused at each end. */
	long usable = backlog->limit -
		      zenpmu_backlog_headroom(ring, backlog->limit) - 2;

	return max_t(long, usable * 3, backlog->limit) * ZENPMU_PAGE_DATA / 4;
}

void zenpmu_backlog_snapshot(struct zenpmu_ring *ring,
			     struct zenpmu_snapshot *snapshot)
{
	struct zenpmu_backlog *backlog = zenpmu_ring_backlog(ring);
	unsigned long headroom = zenpmu_backlog_headroom(ring, backlog->limit);
	struct zenpmu_queue *q = &backlog->queue;
	struct zenpmu_entry *oldest = zenpmu_queue_oldest(q);

	snapshot->waiting = backlog->record_bytes;
	snapshot->at_risk = backlog->at_risk_bytes;
	snapshot->oldest = oldest ? oldest->record_bytes : 0;
	snapshot->check_due = backlog->check.due;
	snapshot->can_merge = zenpmu_backlog_can_merge(backlog);
	snapshot->can_merge_at_risk = !backlog->at_risk_grain.exhausted;
	snapshot->crowded =
		zenpmu_backlog_used_pages(backlog) + headroom > backlog->limit;
	snapshot->over_target = backlog->memory_bytes >
				zenpmu_backlog_memory_target(ring);
	snapshot->has_gaps = q->has_gaps;
	snapshot->compacting = q->compacted;
}
