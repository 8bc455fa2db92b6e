/* SPDX-License-Identifier: GPL-2.0 */
/* What the reader's files share. An int result is 0, or recording_fail()'s. */
#ifndef ZENPMU_RECORDING_INTERNAL_H
#define ZENPMU_RECORDING_INTERNAL_H

#include <string.h>

#include "recording.h"

#define RECORD_MAX	(UINT16_MAX + 1)

/* Records that perf adds to the kernel's. */
enum {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_AUXTRACE = 71,
	RECORD_STAT = 76,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/* Bytes to be parsed. Taking too many gives zeroes and sets @overrun. */
struct cursor {
	const uint8_t *at;
	size_t left;
	bool overrun;
};

static inline struct cursor take(struct cursor *from, uint64_t size)
{
	struct cursor part = { from->at, size, false };

	if (size > from->left) {
		from->left = 0;
		from->overrun = true;
		return *from;
	}
	from->at += size;
	from->left -= size;
	return part;
}

static inline uint64_t take_number(struct cursor *from, size_t size)
{
	struct cursor part = take(from, size);
	uint64_t number = 0;

	if (!part.overrun)
		memcpy(&number, part.at, size);
	return number;
}

static inline uint32_t take_u32(struct cursor *from)
{
	return take_number(from, sizeof(uint32_t));
}

static inline uint64_t take_u64(struct cursor *from)
{
	return take_number(from, sizeof(uint64_t));
}

/* events.c */
int recording_fail(struct recording *rec, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));
int events_add(struct recording *rec, struct cursor attr, struct cursor ids);
struct instance *events_find(const struct recording *rec, uint64_t id);

/* features.c */
bool feature_is_wanted(uint64_t feature);
int feature_parse(struct recording *rec, uint64_t feature, struct cursor data);

/* records.c */
int record_count(struct recording *rec, const struct perf_event_header *header,
		 struct cursor body);

/* stream.c: @size bytes of records, or all that @stream has left. */
#define STREAM_TO_END	UINT64_MAX
int stream_count(struct recording *rec, FILE *stream, uint64_t size);

#endif
