/* SPDX-License-Identifier: GPL-2.0 */
/* An event's statistics, and its stream if it samples. May sleep. */
#ifndef ZENPMU_TRACK_H
#define ZENPMU_TRACK_H

#include <zenpmu/parent.h>

/* @origin is NULL for an inherited event. */
int zenpmu_track_event(struct perf_event *event,
		       const struct zenpmu_origin *origin);
void zenpmu_untrack_event(struct perf_event *event);

#endif
