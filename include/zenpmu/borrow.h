/* SPDX-License-Identifier: GPL-2.0 */
/* Borrowed counters: the user's event becomes one of the in-tree driver's. */
#ifndef ZENPMU_BORROW_H
#define ZENPMU_BORROW_H

#include <linux/perf_event.h>

/* Before @ours is registered, and after it is unregistered. */
void zenpmu_borrow_init(struct pmu *ours);
void zenpmu_borrow_exit(void);

/* These are for event_init. */
bool zenpmu_borrow_is_allowed(void);
bool zenpmu_borrow_has_group(struct perf_event *event);
/* Returns what event_init must: -ENOENT has the core retry on the lender. */
int zenpmu_borrow(struct perf_event *event, u64 config, const char *because);
/* The same for a sampler that the built-in @pmu is to run, as @config. */
int zenpmu_borrow_sampler(struct perf_event *event, struct pmu *pmu, u64 config);

/* Whether an event in the lender's event_init has come from zenpmu_borrow(). */
bool zenpmu_borrow_is_marked(const struct perf_event *event);
/* Whether an open event of the lender's has. */
bool zenpmu_borrow_is_borrowed(const struct perf_event *event);

/* A sample without an overflow, for the knob. The event must be stopped. */
void zenpmu_borrow_inject(struct perf_event *event);

#endif
