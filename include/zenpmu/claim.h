/* SPDX-License-Identifier: GPL-2.0 */
/* Ownership of the counters, from the first event to the last. May sleep. */
#ifndef ZENPMU_CLAIM_H
#define ZENPMU_CLAIM_H

#include <linux/types.h>

struct perf_event;

/*
 * -EBUSY: we may not have them, "because *@obstacle". Other errors have been
 * logged: the hardware cannot do what @ctl asks.
 */
int zenpmu_claim_get(u64 ctl, const char **obstacle);
void zenpmu_claim_put(void);

/* Waits for a claim that is being made or given up. */
bool zenpmu_claim_is_held(void);

/*
 * Calls the in-tree driver's event_init. A claim that fails still reserves the
 * counters for a moment, and this keeps that from causing an EBUSY.
 */
int zenpmu_claim_call_cpu(int (*event_init)(struct perf_event *event),
			  struct perf_event *event);

#endif
