// SPDX-License-Identifier: GPL-2.0
/* Finds a ring's control page through the reader's own mapping of it. */
#include <linux/delay.h>
#include <linux/hashtable.h>
#include <linux/magic.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>

#include <zenpmu/compat.h>
#include <zenpmu/ledger.h>
#include <zenpmu/ring.h>

#define LOCK_TRIES	4

static DEFINE_HASHTABLE(rings, 8);
static DEFINE_MUTEX(rings_lock);

/* The event whose whole ring @vma maps. The mapping keeps it alive. */
static struct perf_event *mapped_event(struct vm_area_struct *vma)
{
	struct file *file = vma->vm_file;

	if (!file || vma->vm_pgoff ||
	    file_inode(file)->i_sb->s_magic != ANON_INODE_FS_MAGIC ||
	    strcmp(file->f_path.dentry->d_name.name, "[perf_event]"))
		return NULL;
	return file->private_data;
}

static struct page *get_control_page(struct vm_area_struct *vma)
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
 * The last quarter is for fork, exec and mmap records. But a reader that asked
 * to be woken only above it would sleep for ever.
 */
static u64 sample_mark(const struct perf_event *owner, u64 size, u32 record)
{
	u64 mark = size / 4 * 3;

	if (owner->attr.watermark)
		mark = max(mark, (u64)owner->attr.wakeup_watermark + record);
	return size ? min(mark, size - 1) : 0;
}

/* Fills in @ring, whose page stays NULL if @mm does not map it. */
static void find_mapping(struct mm_struct *mm, u32 record,
			 struct zenpmu_ring *ring)
{
	VMA_ITERATOR(vmi, mm, 0);
	struct vm_area_struct *vma;

	for_each_vma(vmi, vma) {
		struct perf_event *owner = mapped_event(vma);

		if (!owner || READ_ONCE(owner->rb) != ring->rb)
			continue;
		ring->page = get_control_page(vma);
		if (!ring->page)
			continue;
		ring->control = page_address(ring->page);
		ring->size = vma->vm_end - vma->vm_start - PAGE_SIZE;
		ring->mark = sample_mark(owner, ring->size, record);
		ring->writable = vma->vm_flags & VM_WRITE;
		return;
	}
}

/* Consumes the reference in @found: zenpmu_ring_is() needs ours to be one. */
static struct zenpmu_ring *share(const struct zenpmu_ring *found)
{
	unsigned long key = (unsigned long)found->page;
	struct zenpmu_ring *ring;

	hash_for_each_possible(rings, ring, entry, key) {
		if (ring->page == found->page) {
			put_page(found->page);
			WRITE_ONCE(ring->users, ring->users + 1);
			return ring;
		}
	}

	ring = kmemdup(found, sizeof(*ring), GFP_KERNEL);
	if (!ring) {
		put_page(found->page);
		return NULL;
	}
	hash_add(rings, &ring->entry, key);
	zenpmu_live_add(ZENPMU_LIVE_RINGS, 1);
	return ring;
}

/*
 * The mmap() that sent us here may hold the lock a moment longer. But a user
 * can hold it for ever, and must not tie up the workers that all streams share.
 */
static bool try_lock_mappings(struct mm_struct *mm)
{
	unsigned int try;

	for (try = 0; try < LOCK_TRIES; try++) {
		if (mmap_read_trylock(mm))
			return true;
		usleep_range(50, 100);
	}
	return false;
}

struct zenpmu_ring *zenpmu_ring_get(struct mm_struct *mm, const void *rb,
				    u32 record)
{
	struct zenpmu_ring found = { .rb = rb, .users = 1 };
	struct zenpmu_ring *ring;
	bool locked;

	if (!mmget_not_zero(mm))
		return NULL;
	locked = try_lock_mappings(mm);
	if (locked) {
		find_mapping(mm, record, &found);
		mmap_read_unlock(mm);
	}
	/* Should ours be the last, the teardown must not wait for this worker. */
	mmput_async(mm);
	if (!found.page)
		return locked ? NULL : ERR_PTR(-EAGAIN);

	mutex_lock(&rings_lock);
	ring = share(&found);
	mutex_unlock(&rings_lock);
	return ring;
}

void zenpmu_ring_put(struct zenpmu_ring *ring)
{
	if (!ring)
		return;

	mutex_lock(&rings_lock);
	WRITE_ONCE(ring->users, ring->users - 1);
	if (!ring->users) {
		hash_del(&ring->entry);
		put_page(ring->page);
		kfree(ring);
		zenpmu_live_add(ZENPMU_LIVE_RINGS, -1);
	}
	mutex_unlock(&rings_lock);
}
