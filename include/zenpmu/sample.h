/* SPDX-License-Identifier: GPL-2.0 */
/* From an overflow to a sample. NMI-safe; interrupts must be off. */
#ifndef ZENPMU_SAMPLE_H
#define ZENPMU_SAMPLE_H

#include <linux/perf_event.h>

/*
 * Books an overflow of @weight events and sends it on its way. @regs is NULL
 * if no NMI has come with it. Returns false if the perf core cannot take it at
 * this moment, and the caller must pass its weight on to the next.
 */
bool zenpmu_sample_accept(struct perf_event *event, u64 weight,
			  struct pt_regs *regs);

#endif
