// SPDX-License-Identifier: GPL-2.0
/* The table of parent events: the open ones, and those lately closed. */
#include <linux/sched.h>
#include <linux/slab.h>

#include <zenpmu/parent.h>

/* kmalloc would round each up to nearly twice its size. */
static struct kmem_cache *parent_cache;

DEFINE_XARRAY(zenpmu_parents);
DEFINE_MUTEX(zenpmu_parents_lock);	/* guards it and the archives */

struct archive {
	struct list_head parents;	/* oldest first */
	unsigned int size;
	unsigned long opened;		/* events of its kind, ever */
};

/*
 * Closed counting events, and closed samplers. They are apart so that a run of
 * "perf stat" never evicts the figures of a recording.
 */
static struct archive archives[] = {
	{ LIST_HEAD_INIT(archives[0].parents) },
	{ LIST_HEAD_INIT(archives[1].parents) },
};

/* perf opens each event once for every CPU. */
static unsigned int zenpmu_parent_archive_limit(void)
{
	return max(1024U, 16 * num_possible_cpus());
}

static void zenpmu_parent_free(struct zenpmu_parent *parent)
{
	xa_erase(&zenpmu_parents, parent->id);
	mutex_destroy(&parent->lock);
	kmem_cache_free(parent_cache, parent);
}

static struct zenpmu_parent *
zenpmu_parent_create(struct perf_event *event,
		     const struct zenpmu_origin *origin)
{
	struct zenpmu_parent *parent;
	int err;

	parent = kmem_cache_alloc_node(parent_cache, GFP_KERNEL | __GFP_ZERO,
				       event->cpu < 0 ? NUMA_NO_NODE :
							cpu_to_node(event->cpu));
	if (!parent)
		return NULL;

	parent->id = event->id;
	parent->origin = *origin;
	parent->cpu = event->cpu;
	parent->pid = event->hw.target ? task_pid_nr(event->hw.target) : -1;
	parent->owner = task_tgid_nr(current);
	get_task_comm(parent->comm, current);
	parent->sampling = is_sampling_event(event);
	parent->event = event;
	mutex_init(&parent->lock);
	INIT_LIST_HEAD(&parent->instances);
	INIT_LIST_HEAD(&parent->closed_entry);

	mutex_lock(&zenpmu_parents_lock);
	err = xa_insert(&zenpmu_parents, parent->id, parent, GFP_KERNEL);
	if (!err)
		archives[parent->sampling].opened++;
	mutex_unlock(&zenpmu_parents_lock);
	if (err) {
		kmem_cache_free(parent_cache, parent);
		return NULL;
	}
	return parent;
}

/*
 * A recording closes all of its events at once, and they may be more than the
 * limit. So an entry goes only when that many events of its kind have also been
 * opened since it was closed. Those that stay beyond the limit were all open at
 * one time or were opened since, which bounds their memory.
 */
static void zenpmu_parent_evict(struct archive *archive)
{
	unsigned int limit = zenpmu_parent_archive_limit();
	struct zenpmu_parent *oldest;

	lockdep_assert_held(&zenpmu_parents_lock);
	while (archive->size > limit) {
		oldest = list_first_entry(&archive->parents,
					  struct zenpmu_parent, closed_entry);
		if (archive->opened - oldest->closed_at < limit)
			break;
		list_del(&oldest->closed_entry);
		archive->size--;
		zenpmu_parent_free(oldest);
		cond_resched();
	}
}

static void zenpmu_parent_close(struct zenpmu_parent *parent)
{
	struct archive *archive = &archives[parent->sampling];

	mutex_lock(&zenpmu_parents_lock);
	zenpmu_parent_sum(parent, &zenpmu_global_ledger);
	list_add_tail(&parent->closed_entry, &archive->parents);
	archive->size++;
	parent->closed_at = archive->opened;
	zenpmu_parent_evict(archive);
	mutex_unlock(&zenpmu_parents_lock);
}

/*
 * A child takes up a period that an earlier child left unfinished. Otherwise
 * processes that are shorter than one period would never be sampled.
 */
static void zenpmu_parent_take_leftover(struct zenpmu_parent *parent,
					struct zenpmu_event *ze)
{
	lockdep_assert_held(&parent->lock);
	if (!parent->nr_leftovers)
		return;
	ze->unfinished = parent->leftover / parent->nr_leftovers--;
	parent->leftover -= ze->unfinished;
}

/* Gives @event its zenpmu_event, under a new parent unless it is inherited. */
int zenpmu_parent_join(struct perf_event *event,
		       const struct zenpmu_origin *origin)
{
	struct zenpmu_parent *parent;
	struct zenpmu_event *ze;

	ze = kzalloc(sizeof(*ze), GFP_KERNEL_ACCOUNT);
	if (!ze)
		return -ENOMEM;

	parent = event->parent ? zenpmu_event(event->parent)->parent :
				 zenpmu_parent_create(event, origin);
	if (!parent) {
		kfree(ze);
		return -ENOMEM;
	}

	ze->parent = parent;
	seqcount_init(&ze->slices.seq);
	event->pmu_private = ze;
	mutex_lock(&parent->lock);
	zenpmu_parent_take_leftover(parent, ze);
	list_add(&ze->instance_entry, &parent->instances);
	mutex_unlock(&parent->lock);
	zenpmu_live_add(ZENPMU_LIVE_EVENTS, 1);
	return 0;
}

/*
 * From destroy: adds the instance's figures to its parent's, which is archived
 * with the last one. That is usually the event that the user opened, but after
 * a failed fork on 6.1 a child can be freed later.
 */
void zenpmu_parent_leave(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	struct zenpmu_parent *parent = ze->parent;
	bool last;

	if (!event->parent) {
		mutex_lock(&zenpmu_parents_lock);
		parent->event = NULL;
		mutex_unlock(&zenpmu_parents_lock);
	}

	mutex_lock(&parent->lock);
	zenpmu_ledger_sum(&parent->ledger, &ze->ledger);
	zenpmu_slices_finish(&ze->slices, event);
	zenpmu_slices_sum(&ze->slices, &parent->slices);
	parent->leftover += ze->unfinished;
	parent->nr_leftovers++;
	list_del(&ze->instance_entry);
	last = list_empty(&parent->instances);
	mutex_unlock(&parent->lock);

	if (last)
		zenpmu_parent_close(parent);
	event->pmu_private = NULL;
	kfree(ze);
	zenpmu_live_add(ZENPMU_LIVE_EVENTS, -1);
}

/* Adds the ledgers of all of @parent's instances to @total. */
void zenpmu_parent_sum(struct zenpmu_parent *parent,
		       struct zenpmu_ledger *total)
{
	struct zenpmu_event *ze;

	lockdep_assert_held(&zenpmu_parents_lock);
	mutex_lock(&parent->lock);
	zenpmu_ledger_sum(total, &parent->ledger);
	zenpmu_ledger_add(total, ZENPMU_PERIOD_UNFINISHED, parent->leftover);
	list_for_each_entry(ze, &parent->instances, instance_entry) {
		zenpmu_ledger_sum(total, &ze->ledger);
		zenpmu_ledger_add(total, ZENPMU_PERIOD_UNFINISHED,
				  READ_ONCE(ze->unfinished));
	}
	mutex_unlock(&parent->lock);
}

void zenpmu_parent_sum_slices(struct zenpmu_parent *parent,
			      struct zenpmu_slice_sums *total)
{
	struct zenpmu_event *ze;

	mutex_lock(&parent->lock);
	zenpmu_slice_sums_merge(total, &parent->slices);
	list_for_each_entry(ze, &parent->instances, instance_entry)
		zenpmu_slices_sum(&ze->slices, total);
	mutex_unlock(&parent->lock);
}

/* Adds everything since the module was loaded to @total. */
void zenpmu_parent_sum_all(struct zenpmu_ledger *total)
{
	struct zenpmu_parent *parent;
	unsigned long id;

	mutex_lock(&zenpmu_parents_lock);
	zenpmu_ledger_sum(total, &zenpmu_global_ledger);
	xa_for_each(&zenpmu_parents, id, parent) {
		if (list_empty(&parent->closed_entry))
			zenpmu_parent_sum(parent, total);
		cond_resched();
	}
	mutex_unlock(&zenpmu_parents_lock);
}

int zenpmu_parent_init(void)
{
	parent_cache = KMEM_CACHE(zenpmu_parent, SLAB_HWCACHE_ALIGN);
	return parent_cache ? 0 : -ENOMEM;
}

void zenpmu_parent_exit(void)
{
	struct zenpmu_parent *parent;
	unsigned long id;

	xa_for_each(&zenpmu_parents, id, parent)
		zenpmu_parent_free(parent);
	kmem_cache_destroy(parent_cache);
}
