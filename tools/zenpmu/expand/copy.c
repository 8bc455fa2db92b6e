// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "copy.h"

static struct copy *copy_of(struct visitor *visitor)
{
	return (struct copy *)visitor;
}

static void append_bytes(struct bytes *to, const void *data, size_t size)
{
	to->at = must(realloc(to->at, to->size + size + 1));
	memcpy(to->at + to->size, data, size);
	to->size += size;
}

/* The later files of a --switch-output run list the same events again. */
static void keep_event(struct visitor *visitor, const void *attr,
		       size_t attr_size, const void *ids, size_t ids_size)
{
	struct copy *copy = copy_of(visitor);
	struct copied_event event = {};

	if (copy->rec.files)
		return;
	append_bytes(&event.attr, attr, attr_size);
	append_bytes(&event.ids, ids, ids_size);
	copy->events = must(reallocarray(copy->events, copy->event_count + 1,
					 sizeof(event)));
	copy->events[copy->event_count++] = event;
}

/* These tell how the input was stored, which is not how the output is. */
static bool describes_storage(uint64_t feature)
{
	return feature == FEATURE_AUXTRACE || feature == FEATURE_DIR_FORMAT ||
	       feature == FEATURE_COMPRESSED;
}

static void keep_feature(struct visitor *visitor, int feature, const void *data,
			 size_t size)
{
	struct copy *copy = copy_of(visitor);
	struct bytes *kept = &copy->features[feature];
	size_t half = size / 2;

	if (describes_storage(feature))
		return;
	/*
	 * Of a run's later files we need the build ids, which are a plain list,
	 * and the second of two times: that of the last sample.
	 */
	if (!copy->rec.files || feature == FEATURE_BUILD_ID)
		append_bytes(kept, data, size);
	else if (feature == FEATURE_SAMPLE_TIME && size && size == kept->size)
		memcpy(kept->at + half, (const char *)data + half, half);
}

static void store(struct copy *copy, const void *data, size_t size)
{
	if (fwrite(data, 1, size, copy->file) != size)
		fail("cannot write %s: %m", copy->path);
	copy->file_size += size;
}

static bool is_wanted(const struct copy *copy, const struct record *record)
{
	uint64_t feature = 0;

	switch (record->header.type) {
	case RECORD_FINISHED_ROUND:
		return false;
	case RECORD_TRACING_DATA:
	case RECORD_AUXTRACE:
		return true;
	case RECORD_FEATURE:
		if (record->header.size >= sizeof(record->header) + sizeof(feature))
			memcpy(&feature, record->body, sizeof(feature));
		return !describes_storage(feature);
	}
	/* perf repeats its maps of CPUs, threads and ids in each file of a run. */
	return record->header.type < RECORD_ATTR || !copy->rec.files;
}

/*
 * Unless the records that name tasks have times too, a sample can be placed
 * among them only by its position.
 */
static bool has_time(const struct recording *rec, const struct record *record)
{
	return is_sorted_by(record->time) && rec->events->attr.sample_id_all;
}

/*
 * A record with no time, as perf synthesizes them for the tasks that it finds,
 * goes ahead of its own file's records, and after those of the files before.
 */
static void add_to_index(struct copy *copy, const struct record *record)
{
	if (copy->record_count == copy->index_room) {
		copy->index_room += copy->index_room / 2 + 1024;
		copy->index = must(reallocarray(copy->index, copy->index_room,
						sizeof(*copy->index)));
	}
	copy->index[copy->record_count++] = (struct index_entry){
		.time = copy->last.has_time ? record->time :
					      copy->rec.previous_end_time,
		.offset = copy->file_size,
	};
}

static void keep_record(struct visitor *visitor, const struct record *record)
{
	const size_t header_size = sizeof(record->header);
	struct copy *copy = copy_of(visitor);

	copy->last_type = record->header.type;
	if (!is_wanted(copy, record))
		return;
	copy->last = (struct copied_record){
		.size = record->header.size,
		.is_sample = record->event,
		.has_time = has_time(&copy->rec, record),
	};
	if (record->event) {
		copy->last.event = record->event->index;
		repeat_note_sample(&copy->plan, record);
	}
	if (record->period)
		copy->last.period_at = header_size + record->period - record->body;

	add_to_index(copy, record);
	store(copy, &copy->last, sizeof(copy->last));
	store(copy, &record->header, header_size);
	store(copy, record->body, record->header.size - header_size);
	copy->record_bytes += record->header.size;
}

static void keep_trace_data(struct visitor *visitor, const void *data,
			    size_t size)
{
	struct copy *copy = copy_of(visitor);
	off_t last_at;

	/* A record outside the compressed data has come between. */
	if (copy->last_type != RECORD_AUXTRACE && copy->last_type != RECORD_TRACING_DATA)
		fail("the recording is damaged: trace data has no record");
	last_at = copy->index[copy->record_count - 1].offset;
	store(copy, data, size);
	copy->record_bytes += size;
	copy->last.size += size;
	if (fflush(copy->file) ||
	    pwrite(fileno(copy->file), &copy->last, sizeof(copy->last),
		   last_at) != sizeof(copy->last))
		fail("cannot write %s: %m", copy->path);
}

static int compare_entries(const void *left, const void *right)
{
	const struct index_entry *a = left, *b = right;

	return compare_numbers(a->time, b->time) ?:
	       compare_numbers(a->offset, b->offset);
}

/* Beside the output, where there is room: /tmp is often in memory. */
static FILE *open_nameless(const char *path)
{
	char *name = text("%s.XXXXXX", path);
	int fd = mkstemp(name);

	if (fd < 0 || unlink(name))
		fail("cannot write %s: %m", path);
	return must(fdopen(fd, "w+"));
}

void copy_make(struct copy *copy, const struct inputs *inputs, const char *path)
{
	copy->visitor = (struct visitor){
		.event = keep_event,
		.feature = keep_feature,
		.record = keep_record,
		.trace_data = keep_trace_data,
	};
	copy->rec.visitor = &copy->visitor;
	copy->path = path;
	copy->file = open_nameless(path);

	inputs_read(inputs, &copy->rec);
	if (fflush(copy->file))
		fail("cannot write %s: %m", path);
	if (copy->index)
		qsort(copy->index, copy->record_count, sizeof(*copy->index),
		      compare_entries);
}

static void load(const struct copy *copy, uint64_t offset, void *to, size_t size)
{
	errno = EIO;
	if (pread(fileno(copy->file), to, size, offset) != (ssize_t)size)
		fail("cannot read a temporary file beside %s: %m", copy->path);
}

struct copied_record copy_describe(const struct copy *copy, size_t position)
{
	struct copied_record record;

	load(copy, copy->index[position].offset, &record, sizeof(record));
	return record;
}

void copy_read(const struct copy *copy, size_t position, uint64_t offset,
	       void *to, size_t size)
{
	offset += copy->index[position].offset + sizeof(struct copied_record);
	load(copy, offset, to, size);
}
