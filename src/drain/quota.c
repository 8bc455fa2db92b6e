// SPDX-License-Identifier: GPL-2.0
/*
 * Each page of a backlog counts against up to four caps: the host's, that of
 * all unprivileged users, its user's, and its reader's memory cgroup's.
 */
#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include <zenpmu/compat.h>
#include <zenpmu/ledger.h>
#include <zenpmu/params.h>

#include "quota.h"

#define USER_PAGES_PER_CPU (SZ_4M / PAGE_SIZE)
/*
 * Fewer cannot be merged and compacted, so a lower backlog_kb counts as this.
 */
#define MIN_PAGES 4L
#define RAM_FRACTION 16
#define CGROUP_FRACTION 4
#define MAX_RUN 32
#define PAGE_GFP (GFP_NOWAIT | __GFP_NOWARN | __GFP_NOMEMALLOC)

/* The pages that one user's, or one cgroup's, backlogs hold. */
struct zenpmu_pool {
	struct hlist_node entry;
	unsigned long key; /* a uid, or the address of a memory cgroup */
	unsigned int users;
	atomic_long_t pages;
};

static DEFINE_HASHTABLE(user_pools, 6);
static DEFINE_HASHTABLE(cgroup_pools, 6);
static DEFINE_MUTEX(pools_lock);
static atomic_long_t all_pages, unprivileged_pages;

/* A user who makes a user namespace answers for all the uids in it. */
kuid_t zenpmu_quota_current_uid(void)
{
	kuid_t uid = current_uid();
	struct user_namespace *ns;

	for (ns = current_user_ns(); ns; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	}
	return uid;
}

bool zenpmu_quota_current_is_privileged(void)
{
	return ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
	       ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN);
}

static struct zenpmu_pool *zenpmu_pool_get(struct hlist_head *table,
					   unsigned long key)
{
	struct hlist_head *bucket =
		&table[hash_long(key, HASH_BITS(user_pools))];
	struct zenpmu_pool *pool;

	mutex_lock(&pools_lock);
	hlist_for_each_entry(pool, bucket, entry) {
		if (pool->key == key)
			break;
	}
	if (!pool) {
		pool = kzalloc(sizeof(*pool), GFP_KERNEL);
		if (pool) {
			pool->key = key;
			hlist_add_head(&pool->entry, bucket);
		}
	}
	if (pool)
		pool->users++;
	mutex_unlock(&pools_lock);
	return pool;
}

static void zenpmu_pool_put(struct zenpmu_pool *pool)
{
	mutex_lock(&pools_lock);
	if (pool && !--pool->users) {
		hlist_del(&pool->entry);
		kfree(pool);
	}
	mutex_unlock(&pools_lock);
}

struct zenpmu_quota *zenpmu_quota_create(struct mm_struct *mm, kuid_t uid,
					 bool privileged)
{
	struct zenpmu_quota *quota = kzalloc(sizeof(*quota), GFP_KERNEL);

	if (!quota)
		return NULL;

	refcount_set(&quota->refs, 1);
	quota->uid = uid;
	quota->memcg = get_mem_cgroup_from_mm(mm);
	quota->cgroup =
		zenpmu_pool_get(cgroup_pools, (unsigned long)quota->memcg);
	if (!privileged)
		quota->user = zenpmu_pool_get(user_pools, __kuid_val(uid));
	if (!quota->cgroup || (!privileged && !quota->user)) {
		zenpmu_quota_put(quota);
		return NULL;
	}
	return quota;
}

void zenpmu_quota_put(struct zenpmu_quota *quota)
{
	if (!refcount_dec_and_test(&quota->refs))
		return;
	zenpmu_pool_put(quota->user);
	zenpmu_pool_put(quota->cgroup);
	mem_cgroup_put(quota->memcg);
	kfree(quota);
}

static long zenpmu_quota_host_cap(void)
{
	return totalram_pages() / RAM_FRACTION;
}

static long zenpmu_quota_user_cap(void)
{
	return USER_PAGES_PER_CPU * num_online_cpus();
}

/* A quarter of what the cgroup would have free without any backlog. */
static long zenpmu_quota_cgroup_cap(struct zenpmu_quota *quota)
{
	return (zenpmu_memcg_free_pages(quota->memcg) +
		atomic_long_read(&quota->cgroup->pages)) /
	       CGROUP_FRACTION;
}

/*
 * A backlog may have two thirds of what the others have left of a cap. So the
 * first ring to stall cannot take it all, and since a backlog that is over its
 * limit merges and shrinks, rings that stall together end with equal parts.
 */
static long zenpmu_quota_share(long cap, atomic_long_t *used, long held)
{
	return (cap - atomic_long_read(used) + held) * 2 / 3;
}

unsigned long zenpmu_quota_limit(struct zenpmu_quota *quota, unsigned long held)
{
	long limit = READ_ONCE(zenpmu_params.backlog_kb) / (PAGE_SIZE / SZ_1K);
	long host = zenpmu_quota_host_cap();

	if (READ_ONCE(zenpmu_params.backlog_kb))
		limit = max(limit, MIN_PAGES);
	limit = min3(limit, zenpmu_quota_share(host, &all_pages, held),
		     zenpmu_quota_share(zenpmu_quota_cgroup_cap(quota),
					&quota->cgroup->pages, held));
	/* Unprivileged users get half between them, so that root has some. */
	if (quota->user)
		limit = min3(limit,
			     zenpmu_quota_share(host / 2, &unprivileged_pages,
						held),
			     zenpmu_quota_share(zenpmu_quota_user_cap(),
						&quota->user->pages, held));
	return max(limit, 0L);
}

/* Returns whether the caps still hold. */
static bool zenpmu_quota_add(struct zenpmu_quota *quota, long pages)
{
	long host = zenpmu_quota_host_cap();
	bool within = atomic_long_add_return(pages, &all_pages) <= host;

	atomic_long_add(pages, &quota->cgroup->pages);
	if (quota->user) {
		within &= atomic_long_add_return(pages, &unprivileged_pages) <=
			  host / 2;
		within &= atomic_long_add_return(pages, &quota->user->pages) <=
			  zenpmu_quota_user_cap();
	}
	return within;
}

/*
 * Since Linux 6.7 the page allocator answers a run of allocations, or of frees,
 * by moving ever larger batches to or from its per-CPU lists: up to 2,016 pages
 * at once, with interrupts off. One of each kind now and then ends the run.
 */
static noinline void zenpmu_quota_end_run(void)
{
	static DEFINE_PER_CPU(unsigned int, run);

	if (this_cpu_inc_return(run) % MAX_RUN == 1)
		free_page(__get_free_page(PAGE_GFP));
}

/*
 * Many CPUs may be growing backlogs by limits that they read at the same
 * moment, so each page is held against the caps again. Without
 * __GFP_DIRECT_RECLAIM neither the allocation nor its charge can reclaim, or
 * call the OOM killer.
 */
void *zenpmu_quota_alloc_page(struct zenpmu_quota *quota)
{
	struct mem_cgroup *outer;
	unsigned long page = 0;

	if (zenpmu_quota_add(quota, 1)) {
		outer = set_active_memcg(quota->memcg);
		page = __get_free_page(PAGE_GFP | __GFP_ACCOUNT);
		set_active_memcg(outer);
		zenpmu_quota_end_run();
	}
	if (page)
		zenpmu_live_add(ZENPMU_LIVE_BACKLOG_BYTES, PAGE_SIZE);
	else
		zenpmu_quota_add(quota, -1);
	return (void *)page;
}

void zenpmu_quota_free_page(struct zenpmu_quota *quota, void *page)
{
	free_page((unsigned long)page);
	zenpmu_quota_end_run();
	zenpmu_live_add(ZENPMU_LIVE_BACKLOG_BYTES, -(long)PAGE_SIZE);
	zenpmu_quota_add(quota, -1);
}
