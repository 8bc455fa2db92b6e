/* SPDX-License-Identifier: GPL-2.0 */
/* How long a sampler's next period is. Times are TSC ticks. NMI-safe. */
#ifndef ZENPMU_THROTTLE_H
#define ZENPMU_THROTTLE_H

#include <linux/perf_event.h>

/* @event has overflowed at @tsc, @weight events after it last did. */
void zenpmu_throttle_pace(struct perf_event *event, u64 weight, u64 tsc);

/* This CPU has spent the time since @start on overflows. */
void zenpmu_throttle_charge(u64 start);

#endif
