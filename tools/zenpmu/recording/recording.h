/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recount of what "perf record" or "perf stat record" wrote.
 *
 * This folder needs only libc and libzstd. It prints nothing, keeps no global
 * state and trusts no byte of its input, so that a fuzzer can drive it. Its
 * memory grows with the number of events, tasks and mappings, never with the
 * number of samples.
 */
#ifndef ZENPMU_RECORDING_H
#define ZENPMU_RECORDING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#include "format.h"

#define RECORDING_TEXT_MAX	256

/* One file descriptor of perf's: an event on one CPU or thread. */
struct instance {
	uint64_t id;		/* first, as the key */
	size_t index;		/* among all of the recording's */
	struct event *event;
	struct instance *next;
	/* The last reading, in a file of perf stat. */
	uint64_t value, enabled, running;
};

struct tally {
	uint64_t samples, weight;
};

/* An event as the user named it. */
struct event {
	struct event *next;
	size_t index;		/* among the recording's */
	struct instance *instances;
	struct perf_event_attr attr;
	char name[RECORDING_TEXT_MAX];
	char pmu[RECORDING_TEXT_MAX];
	uint64_t samples;
	uint64_t weight;	/* the sum of the samples' periods */
	double weight_squares;	/* and of their squares */
	size_t largest_sample;	/* in bytes */
	/* Of the samples that come first and last in the file, or 0. */
	uint64_t first_time, last_time;
	/* Samples that the perf which wrote them will not name rightly. */
	struct tally unnamed;
	/* Further ones, if that perf keeps exited tasks and the reader does not. */
	struct tally unnamed_by_later_perf;
	uint64_t lost_in_ring;	/* by LOST records that bear its ids */
	uint64_t lost_at_end;	/* as perf read it when it finished */
	uint64_t throttles;
	/* Estimates: the time spent throttled, and all that it was in use. */
	uint64_t paused_ns, active_ns;
};

/* perf's queue of records, as rounds.c follows it. */
struct rounds {
	struct change *changes;
	size_t used, room, added;
	bool is_waiting;	/* perf's queue is not empty */
	uint64_t newest;	/* the latest time in it */
	uint64_t limit;		/* up to which this round's end will empty it */
};

/* One record, as it was before any compression. */
struct record {
	struct perf_event_header header;
	const uint8_t *body;
	uint64_t time;		/* 0 if it has none */
	int cpu;		/* -1 likewise */
	/* Of a sample, or else NULL. It may lack a period. */
	const struct event *event;
	const uint8_t *period;	/* within @body */
};

/* The bytes last only for the call. All but @record may be NULL. */
struct visitor {
	/* The tables of a file. A pipe has them as records. */
	void (*event)(struct visitor *visitor, const void *attr,
		      size_t attr_size, const void *ids, size_t ids_size);
	void (*feature)(struct visitor *visitor, int feature, const void *data,
			size_t size);
	void (*record)(struct visitor *visitor, const struct record *record);
	/* A part of the trace data that follows the last record. */
	void (*trace_data)(struct visitor *visitor, const void *data,
			   size_t size);
};

struct recording {
	/* Set by the caller, or NULL. @total is 0 if it is not known. */
	void (*progress)(uint64_t done, uint64_t total);
	struct visitor *visitor;
	/* Never wait for more than the next record, which may be long in coming. */
	bool is_live;

	struct event *events, *last_event;
	void *instances_by_id;
	size_t event_count, instance_count;
	unsigned int files;	/* that have been read to their end */
	char host[RECORDING_TEXT_MAX];
	char kernel[RECORDING_TEXT_MAX];
	char perf_version[RECORDING_TEXT_MAX];
	bool is_pipe, is_directory, is_compressed;
	bool cpu_is_zenpmu;	/* the driver was in primary mode */
	bool is_split;		/* by --switch-output */
	bool omits_tasks;	/* by --synth=no */
	bool keeps_exited_tasks; /* the perf that wrote it does so in reading */
	bool has_stranger;	/* the error is a file of another recording */
	bool has_readings;
	bool has_final_losses;	/* lost_at_end is to be believed */
	uint64_t bytes_read, bytes_total;
	/* A checksum of the kernel's records, in whatever order they come. */
	uint64_t fingerprint;
	char error[2 * RECORDING_TEXT_MAX];

	/* The reader's own. */
	struct event *next_repeated;
	struct rounds rounds;
	uint64_t end_time, previous_end_time;
	void *tasks_by_tid, *throttled_by_id;
	struct task *tasks;
	struct mapping *mappings;
	struct throttled *throttled;
};

/* For qsort() and tsearch(). */
static inline int compare_numbers(uint64_t a, uint64_t b)
{
	return (a > b) - (a < b);
}

/* perf takes a record with no time, such as a synthesized one, at once. */
static inline bool is_sorted_by(uint64_t time)
{
	return time && time != UINT64_MAX;
}

/*
 * Both take a zeroed @rec, and return 0, or -1 with the cause in @rec->error.
 * Call recording_free() either way. Texts hold whatever bytes the file did.
 * Further calls add the later files of a --switch-output run, in their order.
 */
int recording_read_path(struct recording *rec, const char *path);
int recording_read_stream(struct recording *rec, FILE *stream);
void recording_free(struct recording *rec);
struct instance *recording_find(const struct recording *rec, uint64_t id);

#endif
