// SPDX-License-Identifier: GPL-2.0
/* Backlog memory: how much, whose, and no more than the caps allow. */
#include <linux/cred.h>
#include <linux/memcontrol.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/sched/mm.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include <zenpmu/backlog.h>
#include <zenpmu/log.h>

#define MIN_QUEUE_WORDS		8
#define USER_BYTES_PER_CPU	SZ_4M
#define RAM_FRACTION		16

static LIST_HEAD(backlogs);
static DEFINE_MUTEX(backlogs_lock);

struct zenpmu_payer zenpmu_current_payer(void)
{
	struct zenpmu_payer payer = {
		.uid = current_uid(),
		.privileged = ns_capable_noaudit(&init_user_ns, CAP_PERFMON) ||
			      ns_capable_noaudit(&init_user_ns, CAP_SYS_ADMIN),
	};
	struct user_namespace *ns;

	/* A user who makes a user namespace answers for all the uids in it. */
	for (ns = current_user_ns(); ns; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			payer.uid = ns->owner;
	}
	return payer;
}

/* Unprivileged users get half between them, so that root always has some. */
static bool within_caps(struct zenpmu_payer payer, size_t bytes)
{
	size_t cap = totalram_pages() / RAM_FRACTION * PAGE_SIZE;
	size_t all = bytes, unprivileged = bytes, own = bytes;
	struct zenpmu_backlog *backlog;

	list_for_each_entry(backlog, &backlogs, entry) {
		all += backlog->bytes;
		if (backlog->payer.privileged)
			continue;
		unprivileged += backlog->bytes;
		if (uid_eq(backlog->payer.uid, payer.uid))
			own += backlog->bytes;
	}
	return all <= cap &&
	       (payer.privileged ||
		(unprivileged <= cap / 2 &&
		 own <= (size_t)USER_BYTES_PER_CPU * num_online_cpus()));
}

static void *alloc_charged(size_t bytes, struct mm_struct *mm, int cpu)
{
	struct mem_cgroup *memcg = get_mem_cgroup_from_mm(mm);
	struct mem_cgroup *outer = set_active_memcg(memcg);
	void *memory;

	/* A backlog is not worth an OOM kill. */
	memory = kvzalloc_node(bytes, GFP_KERNEL_ACCOUNT | __GFP_NOWARN |
			       __GFP_RETRY_MAYFAIL,
			       cpu < 0 ? NUMA_NO_NODE : cpu_to_node(cpu));
	set_active_memcg(outer);
	mem_cgroup_put(memcg);
	return memory;
}

/* Allocates outside the lock, where one cgroup's reclaim holds up no other. */
static struct zenpmu_backlog *alloc_capped(size_t bytes,
					   struct zenpmu_payer payer,
					   struct mm_struct *mm, int cpu)
{
	struct zenpmu_backlog *backlog;
	bool allowed;

	mutex_lock(&backlogs_lock);
	allowed = within_caps(payer, bytes);
	mutex_unlock(&backlogs_lock);
	backlog = allowed ? alloc_charged(bytes, mm, cpu) : NULL;
	if (!backlog)
		return NULL;

	backlog->payer = payer;
	backlog->bytes = bytes;
	mutex_lock(&backlogs_lock);
	allowed = within_caps(payer, bytes);
	if (allowed)
		list_add(&backlog->entry, &backlogs);
	mutex_unlock(&backlogs_lock);
	if (!allowed) {
		kvfree(backlog);
		return NULL;
	}
	return backlog;
}

struct zenpmu_backlog *zenpmu_backlog_alloc(const struct zenpmu_layout *layout,
					    struct zenpmu_payer payer,
					    struct mm_struct *mm, int cpu,
					    bool may_merge)
{
	size_t bytes = (size_t)READ_ONCE(zenpmu_params.backlog_kb) * SZ_1K;
	struct zenpmu_backlog *backlog;
	size_t fixed = struct_size(backlog, replay, layout->max_words);

	if (bytes < fixed + MIN_QUEUE_WORDS * sizeof(u64))
		return NULL;

	backlog = alloc_capped(bytes, payer, mm, cpu);
	if (!backlog) {
		if (zenpmu_log_is_due())
			pr_info("no memory for a backlog of uid %u, or over its cap: a full ring will drop samples\n",
				from_kuid_munged(&init_user_ns, payer.uid));
		return NULL;
	}

	zenpmu_queue_init(&backlog->queue, backlog->replay + layout->max_words,
			  (bytes - fixed) / sizeof(u64), may_merge,
			  get_random_u32());
	if (layout->type & PERF_SAMPLE_CALLCHAIN) {
		backlog->unwinder = zenpmu_unwinder_create(layout);
		if (!backlog->unwinder) {
			zenpmu_backlog_free(backlog);
			return NULL;
		}
	}
	return backlog;
}

void zenpmu_backlog_free(struct zenpmu_backlog *backlog)
{
	if (!backlog)
		return;

	if (backlog->unwinder)
		perf_event_release_kernel(backlog->unwinder);
	mutex_lock(&backlogs_lock);
	list_del(&backlog->entry);
	mutex_unlock(&backlogs_lock);
	kvfree(backlog);
}
