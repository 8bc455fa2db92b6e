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
static __always_inline void zenpmu_slices_finish(struct zenpmu_slices *slices,
						 const struct perf_event *event)
{
	struct zenpmu_slice_sums *finished = &slices->finished;
	u64 time = event->total_time_running - slices->ran;
	u64 gap = zenpmu_time_waited(event) - slices->waited;

	slices->ran += time;
	slices->waited += gap;
	/*
	 * With inherit_stat the core swaps an event's times with another task's
	 * at a switch, so their differences are not slices.
	 */
	if (event->attr.inherit_stat)
		return;

	/*
	 * A reader spins while the count is odd, so it must not preempt us.
	 * From add, interrupts are off. From destroy, we hold parent->lock,
	 * which readers take too.
	 */
	raw_write_seqcount_begin(&slices->seq);
	finished->longest_gap = max(finished->longest_gap, gap);
	/* An event that has to wait for its first turn begins with a gap. */
	if (time) {
		zenpmu_slice_sums_add(finished, local64_read(&slices->events),
				      time);
		local64_set(&slices->events, 0);
	}
	raw_write_seqcount_end(&slices->seq);
}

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
