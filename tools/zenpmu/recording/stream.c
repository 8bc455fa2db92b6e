// SPDX-License-Identifier: GPL-2.0
/*
 * Cutting a file's bytes into records. With -z, the payloads of a file's
 * COMPRESSED records form one zstd stream, which holds records in turn; one of
 * those may begin in one payload and end in the next.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <zstd.h>

#include "internal.h"

#define BUFFER_SIZE	(2 * RECORD_MAX)

/* Bytes that are not yet counted: less than a record, between two fills. */
struct buffer {
	size_t used;
	uint64_t skip;		/* trace data that follows its record */
	uint8_t bytes[BUFFER_SIZE];
};

struct stream {
	struct recording *rec;
	ZSTD_DStream *zstd;
	struct buffer raw, inflated;
};

static int count_buffer(struct stream *stream, struct buffer *buffer);

static int inflate(struct stream *stream, struct cursor payload)
{
	struct buffer *buffer = &stream->inflated;
	ZSTD_inBuffer in = { payload.at, payload.left, 0 };
	ZSTD_outBuffer out = { buffer->bytes, BUFFER_SIZE, 0 };
	size_t status;

	stream->rec->is_compressed = true;
	if (payload.overrun)
		return recording_fail(stream->rec,
				      "damaged: compressed data is malformed");
	if (!stream->zstd)
		stream->zstd = ZSTD_createDStream();
	if (!stream->zstd)
		return recording_fail(stream->rec, "out of memory");
	/* After filling the output, zstd may have more of it in store. */
	while (in.pos < in.size || out.pos == out.size) {
		out.pos = buffer->used;
		status = ZSTD_decompressStream(stream->zstd, &out, &in);
		if (ZSTD_isError(status))
			return recording_fail(stream->rec,
					      "damaged compressed data: %s",
					      ZSTD_getErrorName(status));
		buffer->used = out.pos;
		if (count_buffer(stream, buffer))
			return -1;
	}
	return 0;
}

static int count_one(struct stream *stream, struct buffer *buffer,
		     const struct perf_event_header *header, struct cursor body)
{
	struct cursor peek = body;
	uint64_t size = body.left;

	switch (header->type) {
	case RECORD_TRACING_DATA:
		buffer->skip = take_u32(&peek);
		return record_count(stream->rec, header, body);
	case RECORD_AUXTRACE:
		buffer->skip = take_u64(&peek);
		return record_count(stream->rec, header, body);
	case RECORD_COMPRESSED2:
		size = take_u64(&body);
		break;
	case RECORD_COMPRESSED:
		break;
	default:
		return record_count(stream->rec, header, body);
	}
	if (buffer == &stream->inflated)
		return recording_fail(stream->rec, "damaged: compressed twice");
	return inflate(stream, take(&body, size));
}

static void skip_trace_data(struct stream *stream, struct buffer *buffer,
			    struct cursor *rest)
{
	struct cursor part = take(rest, MIN(buffer->skip, rest->left));
	struct visitor *visitor = stream->rec->visitor;

	buffer->skip -= part.left;
	if (part.left && visitor && visitor->trace_data)
		visitor->trace_data(visitor, part.at, part.left);
}

/* Count the whole records, and move the rest to the front. */
static int count_buffer(struct stream *stream, struct buffer *buffer)
{
	struct cursor rest = { buffer->bytes, buffer->used, false }, record;
	struct perf_event_header header;

	for (;;) {
		skip_trace_data(stream, buffer, &rest);
		if (rest.left < sizeof(header))
			break;
		memcpy(&header, rest.at, sizeof(header));
		if (header.size < sizeof(header))
			return recording_fail(stream->rec,
					      "damaged: a record has no size");
		if (header.size > rest.left)
			break;
		record = take(&rest, header.size);
		take(&record, sizeof(header));
		if (count_one(stream, buffer, &header, record))
			return -1;
	}
	memmove(buffer->bytes, rest.at, rest.left);
	buffer->used = rest.left;
	return 0;
}

static size_t bytes_wanted(const struct stream *stream)
{
	const struct buffer *raw = &stream->raw;
	struct perf_event_header header = { .size = sizeof(header) };

	if (!stream->rec->is_live)
		return BUFFER_SIZE - raw->used;
	if (raw->used >= sizeof(header))
		memcpy(&header, raw->bytes, sizeof(header));
	return header.size - raw->used;
}

static int count_file(struct stream *stream, FILE *file, uint64_t left)
{
	struct recording *rec = stream->rec;
	struct buffer *raw = &stream->raw;
	size_t got;

	do {
		got = fread(raw->bytes + raw->used, 1,
			    MIN(left, bytes_wanted(stream)), file);
		if (ferror(file))
			return recording_fail(rec, "%s", strerror(errno));
		raw->used += got;
		left -= got;
		rec->bytes_read += got;
		if (count_buffer(stream, raw))
			return -1;
		if (rec->progress)
			rec->progress(rec->bytes_read, rec->bytes_total);
	} while (got);

	if (raw->used || raw->skip || stream->inflated.used)
		return recording_fail(rec, "truncated: it ends in mid-record");
	return 0;
}

int stream_count(struct recording *rec, FILE *file, uint64_t size)
{
	struct stream *stream = calloc(1, sizeof(*stream));
	int status;

	if (!stream)
		return recording_fail(rec, "out of memory");
	stream->rec = rec;
	status = count_file(stream, file, size);
	ZSTD_freeDStream(stream->zstd);
	free(stream);
	return status;
}
