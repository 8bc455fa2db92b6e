// SPDX-License-Identifier: GPL-2.0
/*
 * How long the kernel's rate limit kept an event from sampling. It stops the
 * counter, so what happens meanwhile is in no period and in no count. Only the
 * times of the THROTTLE and UNTHROTTLE records tell.
 */
#include <sys/param.h>

#include "internal.h"

/*
 * A pause ends at the next tick, which at the lowest HZ is this far off. If it
 * looks longer, the task was not running for the rest of it.
 */
#define TICK_MAX_NS	10000000

/* An event on one CPU or thread, or a child's copy of that. */
struct throttled {
	uint64_t stream_id;	/* first, as the key */
	struct throttled *next;
	struct event *event;
	uint64_t since;		/* 0 while it runs */
};

static uint64_t running_time(uint64_t from, uint64_t to)
{
	return from && from < to ? MIN(to - from, TICK_MAX_NS) : 0;
}

/* perf copies a ring at a time, so the sample before is mostly its ring's. */
void pauses_count_sample(struct event *event, uint64_t time)
{
	event->active_ns += running_time(event->last_time, time);
}

int pauses_begin(struct recording *rec, struct event *event, uint64_t stream_id,
		 uint64_t time)
{
	struct throttled *each = tree_find(&rec->throttled_by_id, stream_id);

	event->throttles++;
	if (!each) {
		each = tree_add(rec, &rec->throttled_by_id, stream_id,
				sizeof(*each));
		if (!each)
			return -1;
		each->event = event;
		each->next = rec->throttled;
		rec->throttled = each;
		/* A frequency starts at a period of 1, and may trip it once. */
		if (event->attr.freq)
			return 0;
	}
	each->since = time;
	return 0;
}

void pauses_end(struct recording *rec, uint64_t stream_id, uint64_t time)
{
	struct throttled *each = tree_find(&rec->throttled_by_id, stream_id);

	if (!each)
		return;
	each->event->paused_ns += running_time(each->since, time);
	each->since = 0;
}

/* No sample follows such a pause, so it is not yet in the active time. */
void pauses_end_file(struct recording *rec)
{
	uint64_t length;

	for (struct throttled *each = rec->throttled; each; each = each->next) {
		length = running_time(each->since, rec->end_time);
		each->event->paused_ns += length;
		each->event->active_ns += length;
		each->since = 0;
	}
}
