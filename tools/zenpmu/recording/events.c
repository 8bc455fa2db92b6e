// SPDX-License-Identifier: GPL-2.0
/* A recording's events, and finding them by perf id. */
#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "internal.h"

struct instance *recording_find(const struct recording *rec, uint64_t id)
{
	return tree_find(&rec->instances_by_id, id);
}

static int add_instance(struct recording *rec, struct event *event, uint64_t id)
{
	struct instance *instance;

	if (recording_find(rec, id))
		return recording_fail(rec, "damaged: two events share an id");
	instance = tree_add(rec, &rec->instances_by_id, id, sizeof(*instance));
	if (!instance)
		return -1;
	instance->index = rec->instance_count++;
	instance->event = event;
	instance->next = event->instances;
	event->instances = instance;
	return 0;
}

int events_refuse_stranger(struct recording *rec)
{
	rec->has_stranger = true;
	return recording_fail(rec, "it is not of the same --switch-output run");
}

/* Every file of a run lists the same events, with the same ids. */
static int match_event(struct recording *rec,
		       const struct perf_event_attr *attr, struct cursor ids)
{
	struct event *event = rec->next_repeated;
	struct instance *each, *found;

	if (!event || attr->type != event->attr.type ||
	    attr->config != event->attr.config ||
	    attr->sample_type != event->attr.sample_type)
		return events_refuse_stranger(rec);
	for (each = event->instances; each; each = each->next) {
		found = recording_find(rec, take_u64(&ids));
		if (!found || found->event != event)
			return events_refuse_stranger(rec);
	}
	rec->next_repeated = event->next;
	return ids.left ? events_refuse_stranger(rec) : 0;
}

/* Attributes grow with each kernel; the fields read here are the oldest. */
int events_add(struct recording *rec, struct cursor attr, struct cursor ids)
{
	struct perf_event_attr known = {};
	struct event *event;

	if (attr.left < PERF_ATTR_SIZE_VER0 || ids.left % sizeof(uint64_t))
		return recording_fail(rec, "damaged: an event is malformed");
	memcpy(&known, attr.at, MIN(attr.left, sizeof(known)));
	if (rec->files)
		return match_event(rec, &known, ids);
	event = calloc(1, sizeof(*event));
	if (!event)
		return recording_fail(rec, "out of memory");
	event->attr = known;
	event->index = rec->event_count++;
	*(rec->events ? &rec->last_event->next : &rec->events) = event;
	rec->last_event = event;

	while (ids.left)
		if (add_instance(rec, event, take_u64(&ids)))
			return -1;
	return 0;
}

int events_end_file(struct recording *rec)
{
	if (rec->next_repeated)
		return events_refuse_stranger(rec);
	rec->next_repeated = rec->events;
	return 0;
}

void recording_free(struct recording *rec)
{
	tasks_free(rec);
	free(rec->rounds.changes);
	tdestroy(rec->throttled_by_id, free);
	tdestroy(rec->instances_by_id, free);
	while (rec->events) {
		struct event *event = rec->events;

		rec->events = event->next;
		free(event);
	}
}
