// SPDX-License-Identifier: GPL-2.0
/* A recording's events, and finding them by perf id. */
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/param.h>

#include "internal.h"

int recording_fail(struct recording *rec, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	vsnprintf(rec->error, sizeof(rec->error), format, args);
	va_end(args);
	return -1;
}

static int compare_ids(const void *left, const void *right)
{
	const struct instance *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

struct instance *events_find(const struct recording *rec, uint64_t id)
{
	struct instance key = { .id = id }, **found;

	found = tfind(&key, &rec->instances_by_id, compare_ids);
	return found ? *found : NULL;
}

static int add_instance(struct recording *rec, struct event *event, uint64_t id)
{
	struct instance *instance;

	if (events_find(rec, id))
		return recording_fail(rec, "damaged: two events share an id");
	instance = malloc(sizeof(*instance));
	if (!instance)
		return recording_fail(rec, "out of memory");
	*instance = (struct instance){ .id = id, .event = event,
				       .next = event->instances };
	if (!tsearch(instance, &rec->instances_by_id, compare_ids)) {
		free(instance);
		return recording_fail(rec, "out of memory");
	}
	event->instances = instance;
	return 0;
}

/* Attributes grow with each kernel; the fields read here are the oldest. */
int events_add(struct recording *rec, struct cursor attr, struct cursor ids)
{
	struct event *event;

	if (attr.left < PERF_ATTR_SIZE_VER0 || ids.left % sizeof(uint64_t))
		return recording_fail(rec, "damaged: an event is malformed");
	event = calloc(1, sizeof(*event));
	if (!event)
		return recording_fail(rec, "out of memory");
	memcpy(&event->attr, attr.at, MIN(attr.left, sizeof(event->attr)));
	*(rec->events ? &rec->last_event->next : &rec->events) = event;
	rec->last_event = event;

	while (ids.left)
		if (add_instance(rec, event, take_u64(&ids)))
			return -1;
	return 0;
}

void recording_free(struct recording *rec)
{
	tdestroy(rec->instances_by_id, free);
	while (rec->events) {
		struct event *event = rec->events;

		rec->events = event->next;
		free(event);
	}
}
