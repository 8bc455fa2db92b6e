// SPDX-License-Identifier: GPL-2.0
/* The register of events: who is open, and the books of those lately closed. */
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/slab.h>

#include <zenpmu/family.h>

DEFINE_XARRAY(zenpmu_families);
DEFINE_MUTEX(zenpmu_families_lock);	/* guards it and the archives */

struct archive {
	struct list_head families;	/* oldest first */
	unsigned int size;
};

/* Two, so that counting events never push out the books of a recording. */
static struct archive archives[] = {
	{ LIST_HEAD_INIT(archives[0].families) },
	{ LIST_HEAD_INIT(archives[1].families) },
};

/* perf opens each event once for every CPU. */
static unsigned int archive_limit(void)
{
	return max(1024U, 16 * num_possible_cpus());
}

static void forget(struct zenpmu_family *family)
{
	xa_erase(&zenpmu_families, family->id);
	mutex_destroy(&family->lock);
	/* The drain may be looking at a knob. */
	kfree_rcu(family, rcu);
}

static struct zenpmu_family *found(struct perf_event *event, u64 config)
{
	struct zenpmu_family *family;
	int err;

	family = kzalloc_node(sizeof(*family), GFP_KERNEL,
			      event->cpu < 0 ? NUMA_NO_NODE :
					       cpu_to_node(event->cpu));
	if (!family)
		return NULL;

	family->id = event->id;
	family->config = config;
	family->cpu = event->cpu;
	family->pid = event->hw.target ? task_pid_nr(event->hw.target) : -1;
	family->owner = task_tgid_nr(current);
	get_task_comm(family->comm, current);
	family->sampling = is_sampling_event(event);
	family->borrowed = event->pmu->module != THIS_MODULE;
	family->parent = event;
	mutex_init(&family->lock);
	INIT_LIST_HEAD(&family->members);
	INIT_LIST_HEAD(&family->closed_entry);

	mutex_lock(&zenpmu_families_lock);
	err = xa_insert(&zenpmu_families, family->id, family, GFP_KERNEL);
	mutex_unlock(&zenpmu_families_lock);
	if (err) {
		kfree(family);
		return NULL;
	}
	return family;
}

static void archive(struct zenpmu_family *family)
{
	struct archive *archive = &archives[family->sampling];

	mutex_lock(&zenpmu_families_lock);
	zenpmu_family_sum(family, &zenpmu_house_ledger);
	list_add_tail(&family->closed_entry, &archive->families);
	if (++archive->size > archive_limit()) {
		family = list_first_entry(&archive->families,
					  struct zenpmu_family, closed_entry);
		list_del(&family->closed_entry);
		archive->size--;
		forget(family);
	}
	mutex_unlock(&zenpmu_families_lock);
}

/*
 * A child takes up a period that an earlier child left unfinished. Otherwise
 * processes that are shorter than one period would never be sampled.
 */
static void take_bequest(struct zenpmu_family *family, struct zenpmu_event *ze)
{
	if (!family->bequeathers)
		return;
	ze->unfinished = family->bequest / family->bequeathers--;
	family->bequest -= ze->unfinished;
}

/* Gives @event its zenpmu_event, in a new family unless it is inherited. */
int zenpmu_family_join(struct perf_event *event, u64 config)
{
	struct zenpmu_family *family;
	struct zenpmu_event *ze;

	ze = kzalloc(sizeof(*ze), GFP_KERNEL_ACCOUNT);
	if (!ze)
		return -ENOMEM;

	family = event->parent ? zenpmu_event(event->parent)->family :
				 found(event, config);
	if (!family) {
		kfree(ze);
		return -ENOMEM;
	}

	ze->family = family;
	seqcount_init(&ze->slices.seq);
	event->pmu_private = ze;
	mutex_lock(&family->lock);
	take_bequest(family, ze);
	list_add(&ze->member_entry, &family->members);
	mutex_unlock(&family->lock);
	zenpmu_hold(ZENPMU_LIVE_EVENTS, 1);
	return 0;
}

/* The parent is not always the last to leave: not after a failed fork on 6.1. */
void zenpmu_family_leave(struct perf_event *event)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	struct zenpmu_family *family = ze->family;
	bool last;

	if (!event->parent) {
		mutex_lock(&zenpmu_families_lock);
		family->parent = NULL;
		mutex_unlock(&zenpmu_families_lock);
	}

	mutex_lock(&family->lock);
	zenpmu_ledger_add(&family->ledger, &ze->ledger);
	zenpmu_slices_finish(&ze->slices, event);
	zenpmu_slices_sum(&ze->slices, &family->slices);
	family->bequest += ze->unfinished;
	family->bequeathers++;
	list_del(&ze->member_entry);
	last = list_empty(&family->members);
	mutex_unlock(&family->lock);

	if (last)
		archive(family);
	event->pmu_private = NULL;
	kfree(ze);
	zenpmu_hold(ZENPMU_LIVE_EVENTS, -1);
}

/* Adds a family's books to @total. */
void zenpmu_family_sum(struct zenpmu_family *family,
		       struct zenpmu_ledger *total)
{
	struct zenpmu_event *ze;

	lockdep_assert_held(&zenpmu_families_lock);
	mutex_lock(&family->lock);
	zenpmu_ledger_add(total, &family->ledger);
	zenpmu_book(total, ZENPMU_PERIOD_UNFINISHED, family->bequest);
	list_for_each_entry(ze, &family->members, member_entry) {
		zenpmu_ledger_add(total, &ze->ledger);
		zenpmu_book(total, ZENPMU_PERIOD_UNFINISHED,
			    READ_ONCE(ze->unfinished));
	}
	mutex_unlock(&family->lock);
}

void zenpmu_family_sum_slices(struct zenpmu_family *family,
			      struct zenpmu_moments *total)
{
	struct zenpmu_event *ze;

	mutex_lock(&family->lock);
	zenpmu_moments_merge(total, &family->slices);
	list_for_each_entry(ze, &family->members, member_entry)
		zenpmu_slices_sum(&ze->slices, total);
	mutex_unlock(&family->lock);
}

/* Adds everything since the module was loaded to @total. */
void zenpmu_family_sum_all(struct zenpmu_ledger *total)
{
	struct zenpmu_family *family;
	unsigned long id;

	mutex_lock(&zenpmu_families_lock);
	zenpmu_ledger_add(total, &zenpmu_house_ledger);
	xa_for_each(&zenpmu_families, id, family) {
		if (list_empty(&family->closed_entry))
			zenpmu_family_sum(family, total);
		cond_resched();
	}
	mutex_unlock(&zenpmu_families_lock);
}

void zenpmu_family_exit(void)
{
	struct zenpmu_family *family;
	unsigned long id;

	xa_for_each(&zenpmu_families, id, family)
		forget(family);
}
