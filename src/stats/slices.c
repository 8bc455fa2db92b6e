// SPDX-License-Identifier: GPL-2.0
/* Slices. Only the CPU that schedules an event writes its record. */
#include <zenpmu/slices.h>

void zenpmu_slices_finish(struct zenpmu_slices *slices,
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

void zenpmu_slices_sum(const struct zenpmu_slices *slices,
		       struct zenpmu_slice_sums *total)
{
	struct zenpmu_slice_sums part;
	unsigned int seq;

	do {
		seq = read_seqcount_begin(&slices->seq);
		part = slices->finished;
	} while (read_seqcount_retry(&slices->seq, seq));
	zenpmu_slice_sums_merge(total, &part);
}
