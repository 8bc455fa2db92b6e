// SPDX-License-Identifier: GPL-2.0
/* What each record adds to the recount. */
#include <stddef.h>

#include "internal.h"

/* On a LOST_SAMPLES record: perf's own --filter refused these on purpose. */
#define MISC_FILTERED	(1 << 15)

/* Fields of one word each: in a sample, and at the end of other records. */
#define BEFORE_ID	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
			 PERF_SAMPLE_ADDR)
#define AFTER_ID	(PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define ID_FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)
#define BEFORE_PERIOD	(BEFORE_ID | ID_FIELDS | AFTER_ID)

static size_t size_of_fields(uint64_t fields)
{
	return __builtin_popcountll(fields) * sizeof(uint64_t);
}

static int reject(struct recording *rec, const char *what)
{
	return recording_fail(rec, "damaged: %s is malformed", what);
}

static struct event *event_of(struct recording *rec, uint64_t id)
{
	struct instance *instance;

	if (!rec->events->next)
		return rec->events;
	instance = events_find(rec, id);
	return instance ? instance->event : NULL;
}

/* perf sees to it that all events have their id in the same place. */
static uint64_t id_of_sample(const struct recording *rec, struct cursor body)
{
	uint64_t fields = rec->events->attr.sample_type;

	if (!(fields & PERF_SAMPLE_IDENTIFIER))
		take(&body, size_of_fields(fields & BEFORE_ID));
	return fields & ID_FIELDS ? take_u64(&body) : 0;
}

static uint64_t id_at_end(const struct recording *rec, struct cursor body)
{
	uint64_t fields = rec->events->attr.sample_type;
	size_t from_end = sizeof(uint64_t);

	if (!(fields & PERF_SAMPLE_IDENTIFIER))
		from_end += size_of_fields(fields & AFTER_ID);
	take(&body, body.left - from_end);
	return fields & ID_FIELDS ? take_u64(&body) : 0;
}

static int count_sample(struct recording *rec, struct cursor body)
{
	struct event *event = event_of(rec, id_of_sample(rec, body));
	const struct perf_event_attr *attr;

	if (!event)
		return recording_fail(rec, "damaged: a sample has no event");
	attr = &event->attr;
	take(&body, size_of_fields(attr->sample_type & BEFORE_PERIOD));
	if (attr->sample_type & PERF_SAMPLE_PERIOD)
		event->weight += take_u64(&body);
	else if (!attr->freq)
		event->weight += attr->sample_period;
	event->samples++;
	return body.overrun ? reject(rec, "a sample") : 0;
}

/* The id is that of the event which wrote next, not always of the loser. */
static int count_lost(struct recording *rec, struct cursor body)
{
	struct event *event = event_of(rec, take_u64(&body)) ?: rec->events;

	event->lost_in_ring += take_u64(&body);
	return body.overrun ? reject(rec, "a LOST record") : 0;
}

/* These repeat the LOST records, by event, and add the losses after them. */
static int count_final_loss(struct recording *rec, struct cursor body)
{
	uint64_t lost = take_u64(&body);
	struct event *event = event_of(rec, id_at_end(rec, body));

	(event ?: rec->events)->lost_at_end += lost;
	rec->has_final_losses = true;
	return body.overrun ? reject(rec, "a LOST_SAMPLES record") : 0;
}

static int count_throttle(struct recording *rec, struct cursor body)
{
	struct event *event;

	take_u64(&body);	/* time */
	event = event_of(rec, take_u64(&body));
	if (event)
		event->throttles++;
	return body.overrun ? reject(rec, "a THROTTLE record") : 0;
}

static int keep_reading(struct recording *rec, struct cursor body)
{
	struct instance *instance = events_find(rec, take_u64(&body));

	if (!instance)
		return 0;
	take_u64(&body);	/* CPU and thread */
	instance->value = take_u64(&body);
	instance->enabled = take_u64(&body);
	instance->running = take_u64(&body);
	rec->has_readings = true;
	return body.overrun ? reject(rec, "a STAT record") : 0;
}

static int declare_event(struct recording *rec, struct cursor body)
{
	struct cursor peek = body, attr;

	take(&peek, offsetof(struct perf_event_attr, size));
	attr = take(&body, take_u32(&peek));
	return events_add(rec, attr, body);
}

/* It tells accidents and other recordings apart; it is no signature. */
static uint64_t checksum(uint64_t sum, struct cursor body)
{
	while (body.left >= sizeof(uint64_t)) {
		sum = (sum ^ take_u64(&body)) * 0x9e3779b97f4a7c15;
		sum ^= sum >> 32;
	}
	return sum;
}

int record_count(struct recording *rec, const struct perf_event_header *header,
		 struct cursor body)
{
	uint64_t feature;

	switch (header->type) {
	case 0:
		return recording_fail(rec, "damaged: a record has no type");
	case RECORD_ATTR:
		return rec->is_pipe ? declare_event(rec, body) : 0;
	case RECORD_FEATURE:
		feature = take_u64(&body);
		return feature_parse(rec, feature, body);
	case RECORD_STAT:
		return keep_reading(rec, body);
	}
	if (header->type > RECORD_ATTR)
		return 0;
	if (!rec->events)
		return recording_fail(rec, "damaged: records precede events");

	rec->fingerprint += checksum(header->type << 16 | header->misc, body);
	switch (header->type) {
	case PERF_RECORD_SAMPLE:
		return count_sample(rec, body);
	case PERF_RECORD_LOST:
		return count_lost(rec, body);
	case PERF_RECORD_LOST_SAMPLES:
		if (header->misc & MISC_FILTERED)
			return 0;
		return count_final_loss(rec, body);
	case PERF_RECORD_THROTTLE:
		return count_throttle(rec, body);
	}
	return 0;
}
