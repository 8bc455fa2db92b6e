// SPDX-License-Identifier: GPL-2.0
/*
 * A merged sample bears no mark, only a longer period. With a fixed period the
 * unit is that period. With a frequency it has to be found: a sample that comes
 * one interval after the one before it is unlikely to be merged. The unit is the
 * lower quartile of the periods of those, since merged ones that happen to be
 * neighbours would raise a median.
 */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../lib/output.h"
#include "repeat.h"

#define NSEC_PER_SEC		1000000000.0
/* Periods are kept in classes that are 9% wide. */
#define CLASSES_PER_OCTAVE	8
#define CLASSES			(64 * CLASSES_PER_OCTAVE + 1)

struct period_class {
	uint64_t samples;
	double weight;
};

static void make_room(struct repeat_plan *plan, size_t count)
{
	if (count <= plan->event_count)
		return;
	plan->events = must(reallocarray(plan->events, count,
					 sizeof(*plan->events)));
	memset(plan->events + plan->event_count, 0,
	       (count - plan->event_count) * sizeof(*plan->events));
	plan->event_count = count;
}

/*
 * perf copies one ring at a time, so most samples follow one of their own ring.
 * Where there are no times, all are taken.
 */
static bool is_on_time(const struct repeat_event *event,
		       const struct record *sample)
{
	double intervals = (sample->time - event->last_time) / NSEC_PER_SEC *
			   sample->event->attr.sample_freq;

	return !sample->time || (intervals >= 0.75 && intervals < 1.5);
}

void repeat_note_sample(struct repeat_plan *plan, const struct record *sample)
{
	struct period_class *class;
	struct repeat_event *event;
	uint64_t period;

	if (!sample->period)
		return;
	make_room(plan, sample->event->index + 1);
	event = &plan->events[sample->event->index];
	memcpy(&period, sample->period, sizeof(period));
	event->weighted_bytes += (double)period * sample->header.size;

	if (sample->event->attr.freq && period && is_on_time(event, sample)) {
		if (!event->classes)
			event->classes = must(calloc(CLASSES, sizeof(*class)));
		class = &event->classes[(int)(log2(period) * CLASSES_PER_OCTAVE)];
		class->samples++;
		class->weight += period;
	}
	event->last_time = sample->time;
}

static double lower_quartile(const struct period_class *classes)
{
	uint64_t all = 0, below = 0;

	for (int i = 0; i < CLASSES; i++)
		all += classes[i].samples;
	while (4 * (below + classes->samples) < all)
		below += classes++->samples;
	return classes->weight / classes->samples;
}

bool repeat_is_futile(const struct event *event)
{
	return event->attr.sample_type & PERF_SAMPLE_READ;
}

static double find_unit(const struct repeat_event *noted,
			const struct event *event)
{
	if (!noted->weighted_bytes || repeat_is_futile(event))
		return 0;
	if (!event->attr.freq)
		return event->attr.sample_period;
	if (noted->classes)
		return lower_quartile(noted->classes);
	/* The frequency never settled, as with an event that is rare. */
	return (double)event->weight / event->samples;
}

/* A sample gains fewer than period / unit copies, which gives the bound. */
void repeat_decide(struct repeat_plan *plan, const struct recording *rec,
		   double extra_bytes)
{
	struct repeat_event *each;
	double wanted = 0;

	make_room(plan, rec->event_count);
	for (const struct event *event = rec->events; event; event = event->next) {
		each = &plan->events[event->index];
		each->unit = find_unit(each, event);
		if (each->unit)
			wanted += each->weighted_bytes / each->unit;
	}
	plan->coarsening = wanted > extra_bytes ? wanted / extra_bytes : 1;
	for (each = plan->events; each < plan->events + plan->event_count; each++)
		each->unit = extra_bytes ? each->unit * plan->coarsening : 0;
}

uint64_t repeat_count(const struct repeat_event *event, uint64_t period)
{
	return event->unit ? fmax(1, round(period / event->unit)) : 1;
}
