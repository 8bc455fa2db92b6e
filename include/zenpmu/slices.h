/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The record of how an event was multiplexed, from which its error bar follows.
 * A gap is time in which it was enabled and not running; a slice lasts from one
 * gap to the next. Both are on the event's own clock, which stands still while
 * its task is away, so a task switch ends neither and no clock has to be read.
 */
#ifndef ZENPMU_SLICES_H
#define ZENPMU_SLICES_H

#include <linux/perf_event.h>
#include <linux/seqlock.h>

#include <zenpmu/slice_sums.h>

struct zenpmu_slices {
	/* The present slice: its count, and the core's times when it began. */
	local64_t events;
	u64 waited, ran;

	seqcount_t seq;
	struct zenpmu_slice_sums finished;
};

static __always_inline u64 zenpmu_time_waited(const struct perf_event *event)
{
	return event->total_time_enabled - event->total_time_running;
}

/* Ends the present slice and the gap after it. @event must be stopped. */
void zenpmu_slices_finish(struct zenpmu_slices *slices,
			  const struct perf_event *event);

/* From add, where the core has just brought the times up to date. */
static __always_inline void zenpmu_slices_resume(struct zenpmu_slices *slices,
						 const struct perf_event *event)
{
	if (unlikely(zenpmu_time_waited(event) != slices->waited))
		zenpmu_slices_finish(slices, event);
}

/* Adds the finished slices to @total, from any CPU. */
void zenpmu_slices_sum(const struct zenpmu_slices *slices,
		       struct zenpmu_slice_sums *total);

#endif
