/* SPDX-License-Identifier: GPL-2.0 */
/* How often each sample is repeated: by its period, over its event's unit. */
#ifndef ZENPMU_EXPAND_REPEAT_H
#define ZENPMU_EXPAND_REPEAT_H

#include "../recording/recording.h"

struct repeat_event {
	/* The period that one sample of the output stands for; 0 for any. */
	double unit;
	uint64_t written;	/* samples, so far */

	double weighted_bytes;	/* the sum of size times period */
	uint64_t last_time;
	struct period_class *classes;
};

struct repeat_plan {
	struct repeat_event *events;	/* by their index */
	size_t event_count;
	/* By what the units had to be multiplied to keep the bound, or 1. */
	double coarsening;
};

/* For each sample, in the order of the input. */
void repeat_note_sample(struct repeat_plan *plan, const struct record *sample);
/* Sets the units, so that the repeats take at most @extra_bytes. */
void repeat_decide(struct repeat_plan *plan, const struct recording *rec,
		   double extra_bytes);
uint64_t repeat_count(const struct repeat_event *event, uint64_t period);
/* perf goes by the values that such samples have read, and not by the period. */
bool repeat_is_futile(const struct event *event);

#endif
