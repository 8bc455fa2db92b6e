/* SPDX-License-Identifier: GPL-2.0 */
/* The memory in which a stream's samples wait, and the caps on it. May sleep. */
#ifndef ZENPMU_BACKLOG_H
#define ZENPMU_BACKLOG_H

#include <linux/mm_types.h>
#include <linux/uidgid.h>

#include <zenpmu/capture.h>
#include <zenpmu/queue.h>

/* Who opened the event. */
struct zenpmu_payer {
	kuid_t uid;
	bool privileged;
};

struct zenpmu_backlog {
	struct zenpmu_queue queue;
	struct perf_event *unwinder;	/* if samples have call chains */
	struct list_head entry;
	struct zenpmu_payer payer;
	size_t bytes;
	u64 replay[];	/* room for one payload, and then the queue's words */
};

struct zenpmu_payer zenpmu_current_payer(void);

/* Charged to the cgroup of @mm. NULL if there is to be none, for any reason. */
struct zenpmu_backlog *zenpmu_backlog_alloc(const struct zenpmu_layout *layout,
					    struct zenpmu_payer payer,
					    struct mm_struct *mm, int cpu,
					    bool may_merge);
void zenpmu_backlog_free(struct zenpmu_backlog *backlog);

#endif
