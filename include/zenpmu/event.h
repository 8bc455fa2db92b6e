/* SPDX-License-Identifier: GPL-2.0 */
/* An event's life, from open or fork to its end. These callbacks may sleep. */
#ifndef ZENPMU_EVENT_H
#define ZENPMU_EVENT_H

#include <linux/perf_event.h>

/* Open events on our own counters whose group leader has attr.exclusive. */
extern atomic_t zenpmu_nr_exclusive;

int zenpmu_event_init(struct perf_event *event);
/* For a checked event of cpu that has been pointed at our PMU. It never borrows. */
int zenpmu_event_open_taken(struct perf_event *event, u64 config);
void zenpmu_event_mapped(struct perf_event *event, struct mm_struct *mm);

#endif
