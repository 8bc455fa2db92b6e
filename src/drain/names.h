/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether perf could still name a waiting sample; policy.h says why it might
 * not. The records that make perf forget a task may be in any of the reader's
 * rings, so we ask the task instead. An entry holds no reference on it, only
 * its tid and a hash of what perf names a sample by.
 */
#ifndef ZENPMU_NAMES_H
#define ZENPMU_NAMES_H

#include <linux/sched.h>

/* NMI-safe for the current task. Any other needs RCU. */
u32 zenpmu_names_hash(struct task_struct *task);

/*
 * Has the task exited, exec'd, been renamed, or mapped or unmapped code since?
 */
bool zenpmu_names_changed(u32 tid, u32 hash);

#endif
