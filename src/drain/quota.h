/* SPDX-License-Identifier: GPL-2.0 */
/* Backlog memory: whose it is, and how much of it a ring may have. */
#ifndef ZENPMU_QUOTA_H
#define ZENPMU_QUOTA_H

#include <linux/mm_types.h>
#include <linux/refcount.h>
#include <linux/uidgid.h>

struct zenpmu_pool;

/* A ring's. Its backlogs hold it too, since they can outlive the ring. */
struct zenpmu_quota {
	refcount_t refs;
	kuid_t uid;
	struct mem_cgroup *memcg;	/* the reader's */
	struct zenpmu_pool *cgroup;
	struct zenpmu_pool *user;	/* NULL for a privileged one */
};

/* The user who answers for the current task's backlogs. */
kuid_t zenpmu_quota_current_uid(void);
bool zenpmu_quota_current_is_privileged(void);

/* These two may sleep. */
struct zenpmu_quota *zenpmu_quota_create(struct mm_struct *mm, kuid_t uid,
					 bool privileged);
void zenpmu_quota_put(struct zenpmu_quota *quota);

/*
 * The most pages that a backlog which holds @held should have, as things stand.
 */
unsigned long zenpmu_quota_limit(struct zenpmu_quota *quota,
				 unsigned long held);

/* These never sleep or reclaim, but must not be called under a raw spinlock. */
void *zenpmu_quota_alloc_page(struct zenpmu_quota *quota);
void zenpmu_quota_free_page(struct zenpmu_quota *quota, void *page);

#endif
