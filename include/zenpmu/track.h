/* SPDX-License-Identifier: GPL-2.0 */
/* An event's statistics, and its stream if it samples. May sleep. */
#ifndef ZENPMU_TRACK_H
#define ZENPMU_TRACK_H

#include <linux/perf_event.h>

int zenpmu_track_event(struct perf_event *event, u64 config);
void zenpmu_untrack_event(struct perf_event *event);

#endif
