// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/param.h>

#include "../lib/progress.h"
#include "write.h"

/* perf holds up to two rounds in memory, to sort them. */
#define ROUND_BYTES	(1 << 20)

struct writer {
	struct copy *copy;
	FILE *file;
	uint64_t size;
	uint64_t round_start;
	bool perf_has_queued;
	uint8_t buffer[RECORD_MAX];
};

static struct section emit(struct writer *writer, const void *data, size_t size)
{
	struct section section = { writer->size, size };

	if (fwrite(data, 1, size, writer->file) != size)
		fail("cannot write %s: %m", writer->copy->path);
	writer->size += size;
	return section;
}

static void end_round(struct writer *writer)
{
	struct perf_event_header end = { RECORD_FINISHED_ROUND, 0, sizeof(end) };

	emit(writer, &end, sizeof(end));
	writer->round_start = writer->size;
}

static void emit_record(struct writer *writer, size_t size)
{
	if (writer->size - writer->round_start >= ROUND_BYTES)
		end_round(writer);
	emit(writer, writer->buffer, size);
}

/* The copies share the period, so that its sum stays what it was. */
static void emit_sample(struct writer *writer, const struct copied_record *sample)
{
	struct repeat_event *event = &writer->copy->plan.events[sample->event];
	uint8_t *field = writer->buffer + sample->period_at;
	uint64_t period, count, share;

	if (!sample->period_at) {
		emit_record(writer, sample->size);
		event->written++;
		return;
	}
	memcpy(&period, field, sizeof(period));
	count = repeat_count(event, period);
	for (uint64_t i = 0; i < count; i++) {
		share = period / count + (i < period % count);
		memcpy(field, &share, sizeof(share));
		emit_record(writer, sample->size);
	}
	event->written += count;
}

static void emit_position(struct writer *writer, size_t position)
{
	struct copied_record record = copy_describe(writer->copy, position);
	size_t size;

	/*
	 * perf takes a record with no time at once, ahead of what it has queued.
	 * It takes the ends of two rounds to empty that queue.
	 */
	if (!record.has_time && writer->perf_has_queued) {
		end_round(writer);
		end_round(writer);
	}
	writer->perf_has_queued = record.has_time;

	/* Only trace data takes more than one turn. */
	for (uint64_t done = 0; done < record.size; done += size) {
		size = MIN(record.size - done, sizeof(writer->buffer));
		copy_read(writer->copy, position, done, writer->buffer, size);
		if (record.is_sample)
			emit_sample(writer, &record);
		else if (!done)
			emit_record(writer, size);
		else
			emit(writer, writer->buffer, size);
	}
}

static struct section emit_records(struct writer *writer)
{
	size_t count = writer->copy->record_count;
	uint64_t start = writer->size;

	writer->round_start = start;
	for (size_t i = 0; i < count; i++) {
		emit_position(writer, i);
		progress_show("writing", writer->size,
			      (double)writer->size * count / (i + 1));
	}
	progress_clear();
	/* Also so that they are never empty, as in a file that is unfinished. */
	end_round(writer);
	return (struct section){ start, writer->size - start };
}

static void emit_events(struct writer *writer, struct file_header *header)
{
	const struct copied_event *events = writer->copy->events;
	struct section ids = { .offset = writer->size };
	size_t count = writer->copy->event_count;

	for (size_t i = 0; i < count; i++)
		emit(writer, events[i].ids.at, events[i].ids.size);
	header->event_size = events->attr.size + sizeof(ids);
	header->events.offset = writer->size;
	header->events.size = count * header->event_size;
	for (size_t i = 0; i < count; i++) {
		ids.offset += ids.size;
		ids.size = events[i].ids.size;
		emit(writer, events[i].attr.at, events[i].attr.size);
		emit(writer, &ids, sizeof(ids));
	}
}

static void emit_features(struct writer *writer, struct file_header *header)
{
	const struct bytes *features = writer->copy->features;
	struct section next = { .offset = writer->size };

	for (int i = 0; i < FEATURES; i++)
		if (features[i].at)
			next.offset += sizeof(next);
	for (int i = 0; i < FEATURES; i++) {
		if (!features[i].at)
			continue;
		header->features[i / 8] |= 1 << i % 8;
		next.offset += next.size;
		next.size = features[i].size;
		emit(writer, &next, sizeof(next));
	}
	for (int i = 0; i < FEATURES; i++)
		if (features[i].at)
			emit(writer, features[i].at, features[i].size);
}

uint64_t write_recording(struct copy *copy, FILE *file)
{
	struct writer writer = { .copy = copy, .file = file };
	struct file_header header = {};
	size_t header_size;

	header_size = copy->rec.is_pipe ? sizeof(header.start) : sizeof(header);
	/* Zeroes for now: what a SIGKILL leaves is no recording. */
	emit(&writer, &header, header_size);
	if (!copy->rec.is_pipe)
		emit_events(&writer, &header);
	header.records = emit_records(&writer);
	if (!copy->rec.is_pipe)
		emit_features(&writer, &header);

	memcpy(header.start.magic, RECORDING_MAGIC, sizeof(header.start.magic));
	header.start.size = header_size;
	if (fseeko(file, 0, SEEK_SET))
		fail("cannot write %s: %m", copy->path);
	return emit(&writer, &header, header_size).offset;
}
