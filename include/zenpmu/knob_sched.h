/* SPDX-License-Identifier: GPL-2.0 */
/* What the test knobs do to scheduling. Only if zenpmu_knobs_present(). */
#ifndef ZENPMU_KNOB_SCHED_H
#define ZENPMU_KNOB_SCHED_H

#include <zenpmu/parent.h>

/* From add, before and after @event gets its counter; and from del. */
bool zenpmu_knob_sched_refuses(struct perf_event *event);
void zenpmu_knob_sched_add(struct perf_event *event);
void zenpmu_knob_sched_del(struct perf_event *event);

/* Under zenpmu_parents_lock: injects now, if the event is on a CPU. */
void zenpmu_knob_sched_inject(struct zenpmu_parent *parent);

/*
 * Has the core schedule the events of @pmu afresh on @cpu, or on all if that is
 * -1, by opening a dummy: an event that takes no counter and has no
 * zenpmu_event. Sleeps, and takes ctx->mutex.
 */
int zenpmu_knob_sched_reschedule(const struct pmu *pmu, int cpu);
bool zenpmu_knob_sched_is_dummy(const struct perf_event *event);

#endif
