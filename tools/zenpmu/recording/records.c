// SPDX-License-Identifier: GPL-2.0
/* What each record adds to the recount. */
#include <stddef.h>
#include <sys/param.h>

#include "internal.h"

/* On a LOST_SAMPLES record: perf's own --filter refused these on purpose. */
#define MISC_FILTERED	(1 << 15)
/* The kind of an EVENT_UPDATE record. */
#define UPDATE_NAME	2

/* Fields of one word each: in a sample, and at the end of other records. */
#define BEFORE_ID	(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
			 PERF_SAMPLE_ADDR)
#define AFTER_ID	(PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define ID_FIELDS	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID)
#define FROM_TIME	(PERF_SAMPLE_TIME | ID_FIELDS | AFTER_ID)
#define TIME_TO_CPU	(PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)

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
	instance = recording_find(rec, id);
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

static uint64_t take_field(struct cursor *body, const struct event *event,
			   uint64_t field)
{
	return event->attr.sample_type & field ? take_u64(body) : 0;
}

/* Of a record that is no sample. In one that perf synthesized, the time is 0. */
static void parse_end(struct recording *rec, struct record *record,
		      struct cursor body)
{
	struct event *event = event_of(rec, id_at_end(rec, body)) ?: rec->events;
	uint64_t fields = event->attr.sample_type;

	if (!event->attr.sample_id_all)
		return;
	take(&body, body.left - size_of_fields(fields & FROM_TIME));
	record->time = take_field(&body, event, PERF_SAMPLE_TIME);
	take_field(&body, event, PERF_SAMPLE_ID);
	take_field(&body, event, PERF_SAMPLE_STREAM_ID);
	if (fields & PERF_SAMPLE_CPU)
		record->cpu = take_u32(&body);
}

static void parse_sample(struct sample *sample, int misc, struct cursor *body)
{
	const struct event *event = sample->event;
	const struct perf_event_attr *attr = &event->attr;
	uint64_t ip, task;

	take_field(body, event, PERF_SAMPLE_IDENTIFIER);
	ip = take_field(body, event, PERF_SAMPLE_IP);
	if ((misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		sample->user_ip = ip;
	task = take_field(body, event, PERF_SAMPLE_TID);
	sample->pid = task;
	sample->tid = task >> 32;
	sample->time = take_field(body, event, PERF_SAMPLE_TIME);
	take(body, size_of_fields(attr->sample_type & TIME_TO_CPU));
	sample->cpu = take_field(body, event, PERF_SAMPLE_CPU);
	if (attr->sample_type & PERF_SAMPLE_PERIOD) {
		sample->period = body->at;
		sample->weight = take_u64(body);
	} else if (!attr->freq) {
		sample->weight = attr->sample_period;
	}
}

static int count_sample(struct recording *rec, struct record *record,
			struct cursor body)
{
	const struct perf_event_header *header = &record->header;
	struct event *event = event_of(rec, id_of_sample(rec, body));
	struct sample sample = { .event = event };

	if (!event)
		return recording_fail(rec, "damaged: a sample has no event");
	parse_sample(&sample, header->misc, &body);
	if (body.overrun)
		return reject(rec, "a sample");
	record->event = event;
	record->time = sample.time;
	record->period = sample.period;
	if (event->attr.sample_type & PERF_SAMPLE_CPU)
		record->cpu = sample.cpu;

	pauses_count_sample(event, sample.time);
	if (!event->samples++)
		event->first_time = sample.time;
	event->last_time = sample.time;
	event->weight += sample.weight;
	event->weight_squares += (double)sample.weight * sample.weight;
	event->largest_sample = MAX(event->largest_sample, header->size);
	rounds_note_time(rec, sample.time);
	return tasks_count_sample(rec, &sample);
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

static int count_throttle(struct recording *rec, uint32_t type,
			  struct cursor body)
{
	uint64_t time = take_u64(&body);
	struct event *event = event_of(rec, take_u64(&body));
	uint64_t stream_id = take_u64(&body);

	if (body.overrun)
		return reject(rec, "a THROTTLE record");
	if (type == PERF_RECORD_THROTTLE)
		return event ? pauses_begin(rec, event, stream_id, time) : 0;
	pauses_end(rec, stream_id, time);
	return 0;
}

static int keep_reading(struct recording *rec, struct cursor body)
{
	struct instance *instance = recording_find(rec, take_u64(&body));

	if (!instance)
		return 0;
	take_u64(&body);	/* CPU and thread */
	instance->value = take_u64(&body);
	instance->enabled = take_u64(&body);
	instance->running = take_u64(&body);
	rec->has_readings = true;
	return body.overrun ? reject(rec, "a STAT record") : 0;
}

/* A pipe of perf stat's has no table of names. */
static int update_event(struct recording *rec, struct cursor body)
{
	uint64_t kind = take_u64(&body);
	struct instance *instance = recording_find(rec, take_u64(&body));

	if (instance && kind == UPDATE_NAME && !*instance->event->name)
		memcpy(instance->event->name, body.at,
		       MIN(body.left, RECORDING_TEXT_MAX - 1));
	return 0;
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
	while (body.left >= sizeof(uint64_t))
		sum = hash_add(sum, take_u64(&body));
	return sum;
}

static int count_other(struct recording *rec, struct record *record,
		       struct cursor body)
{
	const struct perf_event_header *header = &record->header;

	parse_end(rec, record, body);
	rounds_note_time(rec, record->time);
	switch (header->type) {
	case PERF_RECORD_LOST:
		return count_lost(rec, body);
	case PERF_RECORD_LOST_SAMPLES:
		if (header->misc & MISC_FILTERED)
			return 0;
		return count_final_loss(rec, body);
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		return count_throttle(rec, header->type, body);
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return sideband_count(rec, header, body, record->time);
	}
	return 0;
}

static int count_any(struct recording *rec, struct record *record,
		     struct cursor body)
{
	const struct perf_event_header *header = &record->header;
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
	case RECORD_EVENT_UPDATE:
		return update_event(rec, body);
	case RECORD_FINISHED_ROUND:
		return rounds_end_round(rec);
	}
	if (header->type > RECORD_ATTR)
		return 0;
	if (!rec->events)
		return recording_fail(rec, "damaged: records precede events");

	rec->fingerprint += checksum(header->type << 16 | header->misc, body);
	if (header->type == PERF_RECORD_SAMPLE)
		return count_sample(rec, record, body);
	return count_other(rec, record, body);
}

int record_count(struct recording *rec, const struct perf_event_header *header,
		 struct cursor body)
{
	struct record record = { .header = *header, .cpu = -1, .body = body.at };

	if (count_any(rec, &record, body))
		return -1;
	if (rec->visitor)
		rec->visitor->record(rec->visitor, &record);
	return 0;
}
