// SPDX-License-Identifier: GPL-2.0
/*
 * A ring's life: from the first stream that finds it to the last that leaves.
 */
#include <linux/delay.h>
#include <linux/hashtable.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include <zenpmu/compat.h>
#include <zenpmu/ledger.h>

#include "active.h"
#include "mapping.h"
#include "poll.h"
#include "quota.h"

#define LOCK_TRIES 4

static DEFINE_HASHTABLE(rings, 10);
static DEFINE_MUTEX(rings_lock); /* guards changes to it, and ring->users */

struct zenpmu_ring *zenpmu_mapping_lookup(const struct zenpmu_ring_key *key)
{
	struct zenpmu_ring *ring;

	hash_for_each_possible_rcu_notrace(rings, ring, hash_entry,
					   (unsigned long)key->rb) {
		if (zenpmu_ring_is(ring, key->rb) && ring->key.mm == key->mm &&
		    ring->key.task == key->task && ring->key.cpu == key->cpu)
			return ring;
	}
	return NULL;
}

/* The event whose whole ring @vma maps. The mapping keeps it alive. */
static struct perf_event *zenpmu_mapping_event(struct vm_area_struct *vma)
{
	if (!vma->vm_file || vma->vm_pgoff)
		return NULL;
	return zenpmu_file_event(vma->vm_file);
}

static struct page *zenpmu_mapping_control_page(struct vm_area_struct *vma)
{
	struct page *page;

	if (vma->vm_flags & VM_PFNMAP)
		return zenpmu_get_pfnmap_page(vma);
	if (get_user_pages_remote(vma->vm_mm, vma->vm_start, 1, 0, &page,
				  NULL) != 1)
		return NULL;
	return page;
}

/*
 * A reader whose watermark the ring cannot pass is never woken, and comes
 * unasked.
 */
static u64 zenpmu_mapping_watermark(const struct perf_event *owner, u64 size)
{
	u64 watermark = owner->attr.watermark ? owner->attr.wakeup_watermark :
						0;

	return watermark && watermark < size ? watermark : size / 2;
}

/* Fills in @ring, whose page stays NULL if its mm does not map it. */
static void zenpmu_mapping_search(struct zenpmu_ring *ring)
{
	VMA_ITERATOR(vmi, ring->key.mm, 0);
	struct vm_area_struct *vma;

	for_each_vma(vmi, vma) {
		struct perf_event *owner = zenpmu_mapping_event(vma);

		if (!owner || READ_ONCE(owner->rb) != ring->key.rb)
			continue;
		ring->page = zenpmu_mapping_control_page(vma);
		if (!ring->page)
			continue;
		ring->control = page_address(ring->page);
		ring->address = vma->vm_start;
		ring->size = vma->vm_end - vma->vm_start - PAGE_SIZE;
		ring->watermark = zenpmu_mapping_watermark(owner, ring->size);
		ring->can_wait = ring->size && vma->vm_flags & VM_WRITE;
		return;
	}
}

/*
 * The mmap() that sent us here may hold the lock a moment longer. But a user
 * can hold it for ever, and must not tie up the workers that all streams share.
 */
static bool zenpmu_mapping_trylock(struct mm_struct *mm)
{
	unsigned int try;

	for (try = 0; try < LOCK_TRIES; try++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(50, 100);
	}
	return false;
}

static int zenpmu_mapping_find(struct zenpmu_ring *ring)
{
	struct mm_struct *mm = ring->key.mm;
	bool locked;

	if (!mmget_not_zero(mm))
		return -ENOENT;
	locked = zenpmu_mapping_trylock(mm);
	if (locked) {
		zenpmu_mapping_search(ring);
		mmap_read_unlock(mm);
	}
	/*
	 * Should ours be the last, the teardown must not wait for this worker.
	 */
	mmput_async(mm);
	if (!locked)
		return -EAGAIN;
	return ring->page ? 0 : -ENOENT;
}

static void zenpmu_mapping_free(struct zenpmu_ring *ring)
{
	if (ring->quota)
		zenpmu_quota_put(ring->quota);
	if (ring->page)
		put_page(ring->page);
	if (ring->key.task)
		put_task_struct(ring->key.task);
	mmdrop(ring->key.mm);
	kfree(ring);
}

/* Nobody can find the ring any more, but its work may have been queued. */
static void zenpmu_mapping_free_work(struct work_struct *work)
{
	struct zenpmu_ring *ring =
		container_of(to_rcu_work(work), typeof(*ring), free_work);

	zenpmu_poll_sync_ring(ring);
	cancel_work_sync(&ring->local_work);
	zenpmu_mapping_free(ring);
	zenpmu_live_add(ZENPMU_LIVE_RINGS, -1);
}

static struct zenpmu_ring *
zenpmu_mapping_alloc(const struct zenpmu_ring_key *key)
{
	struct zenpmu_ring *ring = kzalloc(sizeof(*ring), GFP_KERNEL);

	if (!ring)
		return NULL;

	ring->key = *key;
	mmgrab(key->mm);
	if (key->task)
		get_task_struct(key->task);
	ring->retry_at = jiffies;
	raw_spin_lock_init(&ring->lock);
	INIT_LIST_HEAD(&ring->streams);
	INIT_LIST_HEAD(&ring->hung_up_streams);
	INIT_LIST_HEAD(&ring->unsettled);
	zenpmu_poll_init_ring(ring);
	INIT_WORK(&ring->local_work, zenpmu_active_local_work);
	INIT_RCU_WORK(&ring->free_work, zenpmu_mapping_free_work);
	return ring;
}

/* Takes a reference on the key's ring. If there is none, @found becomes it. */
static struct zenpmu_ring *
zenpmu_mapping_share(const struct zenpmu_ring_key *key,
		     struct zenpmu_ring *found)
{
	struct zenpmu_ring *ring;

	mutex_lock(&rings_lock);
	ring = zenpmu_mapping_lookup(key);
	if (!ring && found) {
		ring = found;
		hash_add_rcu(rings, &ring->hash_entry, (unsigned long)key->rb);
		zenpmu_live_add(ZENPMU_LIVE_RINGS, 1);
	}
	if (ring)
		ring->users++;
	mutex_unlock(&rings_lock);
	return ring;
}

struct zenpmu_ring *zenpmu_mapping_get(const struct zenpmu_ring_key *key,
				       kuid_t uid, bool privileged)
{
	struct zenpmu_ring *ring = zenpmu_mapping_share(key, NULL), *found;
	int err;

	if (ring)
		return ring;
	found = zenpmu_mapping_alloc(key);
	if (!found)
		return NULL;

	/*
	 * Outside the mutex, where one reader's page fault holds up no other.
	 */
	err = zenpmu_mapping_find(found);
	if (!err)
		found->quota = zenpmu_quota_create(key->mm, uid, privileged);
	if (found->quota)
		ring = zenpmu_mapping_share(key, found);
	if (ring != found)
		zenpmu_mapping_free(found);
	return err == -EAGAIN ? ERR_PTR(err) : ring;
}

void zenpmu_mapping_put(struct zenpmu_ring *ring)
{
	bool last;

	mutex_lock(&rings_lock);
	last = !--ring->users;
	if (last)
		hash_del_rcu(&ring->hash_entry);
	mutex_unlock(&rings_lock);
	if (!last)
		return;

	zenpmu_active_kill(ring);
	queue_rcu_work(zenpmu_drain_wq, &ring->free_work);
}
