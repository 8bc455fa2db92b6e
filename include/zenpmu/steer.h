/* SPDX-License-Identifier: GPL-2.0 */
/* What the test knobs do to scheduling. Only if zenpmu_knobs_present(). */
#ifndef ZENPMU_STEER_H
#define ZENPMU_STEER_H

#include <zenpmu/family.h>

/* From add, before and after @event gets its counter; and from del. */
bool zenpmu_steer_refuses(struct perf_event *event);
void zenpmu_steer_added(struct perf_event *event);
void zenpmu_steer_removed(struct perf_event *event);

/* Under zenpmu_families_lock: injects now, if the event is on a CPU. */
void zenpmu_steer_inject(struct zenpmu_family *family);

/*
 * Has the core schedule the events of @pmu afresh on @cpu, or on all if that is
 * -1, by opening a nudge: an event that takes no counter and has no
 * zenpmu_event. Sleeps, and takes ctx->mutex.
 */
int zenpmu_steer_reschedule(const struct pmu *pmu, int cpu);
bool zenpmu_steer_is_nudge(const struct perf_event *event);

#endif
