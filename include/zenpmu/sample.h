/* SPDX-License-Identifier: GPL-2.0 */
/* From an overflow to a sample. NMI-safe; interrupts must be off. */
#ifndef ZENPMU_SAMPLE_H
#define ZENPMU_SAMPLE_H

#include <linux/perf_event.h>

struct pt_regs *zenpmu_sample_user_regs(void);

/*
 * The NMI of a user-mode overflow can arrive in the kernel. The place where the
 * task entered it is then nearer the truth, and gives no kernel address away.
 */
static inline struct pt_regs *zenpmu_sample_regs(struct perf_event *event,
						 struct pt_regs *regs)
{
	if (likely(user_mode(regs) || !event->attr.exclude_kernel))
		return regs;
	return zenpmu_sample_user_regs();
}

/*
 * Books an overflow of @weight events and sends it on its way. Returns false if
 * the perf core cannot take it at this moment, and the caller must pass its
 * weight on to the next.
 */
bool zenpmu_sample_accept(struct perf_event *event, u64 weight,
			  struct pt_regs *regs);
/* The same for an overflow that no NMI has come with. */
bool zenpmu_sample_accept_here(struct perf_event *event, u64 weight);

#endif
