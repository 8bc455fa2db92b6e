/* SPDX-License-Identifier: GPL-2.0 */
/* Processes that the in-tree driver has let use RDPMC. */
#ifndef ZENPMU_RDPMC_H
#define ZENPMU_RDPMC_H

#include <linux/types.h>

struct task_struct;

/* By a mapping or by a fork. Call it under rcu_read_lock(). */
bool zenpmu_rdpmc_is_granted(struct task_struct *process);

/* Call it with the counters reserved. It logs the process that it finds. */
bool zenpmu_rdpmc_is_inherited(void);

#endif
