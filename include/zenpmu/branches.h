/* SPDX-License-Identifier: GPL-2.0 */
/* Keeping kernel addresses out of the branch stacks of borrowed counters. */
#ifndef ZENPMU_BRANCHES_H
#define ZENPMU_BRANCHES_H

#include <linux/perf_event.h>

/* Whether @event has a branch stack, and has not asked for the kernel's part. */
static inline bool zenpmu_branches_are_private(struct perf_event *event)
{
	return has_branch_stack(event) &&
	       !(event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_KERNEL);
}

/* The overflow handler of such an event. */
void zenpmu_branches_overflow(struct perf_event *event,
			      struct perf_sample_data *data,
			      struct pt_regs *regs);

#endif
