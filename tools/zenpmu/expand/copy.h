/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of a recording that can be read in time order. Its records lie in a
 * nameless file, since the input may be compressed or a pipe; memory holds only
 * an index of them, and perf's tables.
 */
#ifndef ZENPMU_EXPAND_COPY_H
#define ZENPMU_EXPAND_COPY_H

#include "../lib/inputs.h"
#include "repeat.h"

struct bytes {
	char *at;
	size_t size;
};

struct copied_event {
	struct bytes attr, ids;
};

struct index_entry {
	uint64_t time, offset;
};

/* In the nameless file, this precedes each record. */
struct copied_record {
	uint64_t size;		/* with any trace data that follows it */
	uint32_t event;		/* a sample's, by its index */
	uint16_t period_at;	/* in the record, or 0 */
	bool is_sample, has_time;
};

struct copy {
	struct visitor visitor;	/* first */
	struct recording rec;
	struct repeat_plan plan;
	const char *path;	/* beside which the nameless file is */
	FILE *file;
	uint64_t file_size;

	struct copied_event *events;
	size_t event_count;
	struct bytes features[FEATURES];	/* .at is NULL if it is absent */
	struct index_entry *index;
	size_t record_count, index_room;
	uint64_t record_bytes;
	struct copied_record last;
	uint32_t last_type;
};

/* All exit at an error. This one takes a zeroed @copy, and sorts its index. */
void copy_make(struct copy *copy, const struct inputs *inputs, const char *path);
struct copied_record copy_describe(const struct copy *copy, size_t position);
/* The bytes of that record, from @offset on. */
void copy_read(const struct copy *copy, size_t position, uint64_t offset,
	       void *to, size_t size);

#endif
