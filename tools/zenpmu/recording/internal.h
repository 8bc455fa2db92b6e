/* SPDX-License-Identifier: GPL-2.0 */
/* What the reader's files share. An int result is 0, or recording_fail()'s. */
#ifndef ZENPMU_RECORDING_INTERNAL_H
#define ZENPMU_RECORDING_INTERNAL_H

#include <string.h>

#include "recording.h"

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

static inline uint64_t hash_add(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15;
	return hash ^ hash >> 32;
}

/* A field that the sample lacks is 0. */
struct sample {
	struct event *event;
	uint32_t pid, tid, cpu;
	uint64_t user_ip, time, weight;
	const uint8_t *period;	/* where the record has it */
};

/* A COMM, FORK or EXIT record, or an MMAP of either kind. */
struct change {
	uint32_t type, pid, tid, parent_pid, parent_tid;
	uint64_t time, position;
	uint64_t identity;	/* a hash of the name, or of what is mapped */
	uint64_t start, end;
};

/* error.c */
int recording_fail(struct recording *rec, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));

/* tree.c: tsearch() trees of structures that begin with a 64-bit key. */
void *tree_find(void *const *root, uint64_t key);
/* Returns a zeroed node with that key, or NULL after recording_fail(). */
void *tree_add(struct recording *rec, void **root, uint64_t key, size_t size);

/* events.c */
int events_add(struct recording *rec, struct cursor attr, struct cursor ids);
int events_end_file(struct recording *rec);
int events_refuse_stranger(struct recording *rec);

/* pauses.c */
void pauses_count_sample(struct event *event, uint64_t time);
int pauses_begin(struct recording *rec, struct event *event, uint64_t stream_id,
		 uint64_t time);
void pauses_end(struct recording *rec, uint64_t stream_id, uint64_t time);
void pauses_end_file(struct recording *rec);

/* rounds.c: each of the kernel's records has its time noted. */
void rounds_note_time(struct recording *rec, uint64_t time);
int rounds_add_change(struct recording *rec, const struct change *change);
int rounds_end_round(struct recording *rec);
int rounds_end_file(struct recording *rec);

/* sideband.c */
int sideband_count(struct recording *rec,
		   const struct perf_event_header *header, struct cursor body,
		   uint64_t time);

/* tasks.c: a change is applied when perf would; the rest, as it is read. */
int tasks_apply(struct recording *rec, const struct change *change);
int tasks_note_named(struct recording *rec, uint32_t tid, uint64_t time);
int tasks_count_sample(struct recording *rec, const struct sample *sample);
void tasks_end_file(struct recording *rec);
void tasks_free(struct recording *rec);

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
