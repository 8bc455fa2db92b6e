/* SPDX-License-Identifier: GPL-2.0 */
/* An event's count over a run, an interval or several runs, with its error. */
#ifndef ZENPMU_MEASURE_COUNT_H
#define ZENPMU_MEASURE_COUNT_H

#include "../recording/recording.h"

/* Summed over the event's CPUs and threads. */
struct count {
	const struct event *event;
	uint64_t raw, enabled, running, slices, longest_gap;
	double scaled;		/* NAN if it never ran */
	/* Half the 95% interval of that: 0 if it is exact, NAN if it is not known. */
	double margin;
	const char *cure;	/* what would give a margin that is missing */
};

/* Where the interval before has ended, for each perf id. */
struct baseline;

struct baseline *baseline_new(const struct recording *rec);
/* Has any event counted, or been enabled, since? */
bool baseline_is_behind(const struct baseline *baseline,
			const struct recording *rec);
/* Fills in a count for each event, since @baseline, and moves that on. */
void counts_take(struct count *counts, const struct recording *rec,
		 struct baseline *baseline, bool is_interval);
/* Of one event in @runs runs, which lie @stride apart. */
struct count count_mean(const struct count *first, size_t runs, size_t stride);

#endif
