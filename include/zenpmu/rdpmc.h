/* SPDX-License-Identifier: GPL-2.0 */
/* Processes that the in-tree driver has let use RDPMC. */
#ifndef ZENPMU_RDPMC_H
#define ZENPMU_RDPMC_H

#include <linux/types.h>

struct task_struct;

/* By a mapping or by a fork. Call it under rcu_read_lock(). */
bool zenpmu_rdpmc_is_granted(struct task_struct *process);

/*
 * Between these two, no fork hands a grant on. Call them just after reserving
 * the counters and just before releasing them. The first returns false, and
 * logs the process, if one has a grant already.
 */
bool zenpmu_rdpmc_forbid(void);
void zenpmu_rdpmc_permit(void);

int zenpmu_rdpmc_init(void);
void zenpmu_rdpmc_exit(void);

#endif
