/* SPDX-License-Identifier: GPL-2.0 */
/* Events that are on their way into a group as its CPU goes offline. */
#ifndef ZENPMU_JOINING_H
#define ZENPMU_JOINING_H

struct perf_event;

/* From event_init, once @event is in zenpmu_parents. */
void zenpmu_joining_begin(struct perf_event *event);
/* From the hotplug callback, before the core's own has run. May sleep. */
void zenpmu_joining_cpu_offline(unsigned int cpu);

#endif
