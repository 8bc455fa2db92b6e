// SPDX-License-Identifier: GPL-2.0
/* Reads an event's slices, which only the CPU that schedules it writes. */
#include <zenpmu/slices.h>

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
