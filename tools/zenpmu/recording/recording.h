/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recount of what "perf record" or "perf stat record" wrote.
 *
 * This folder needs only libc and libzstd. It prints nothing, keeps no global
 * state and trusts no byte of its input, so that a fuzzer can drive it. Its
 * memory grows with the number of events, never with the number of records.
 */
#ifndef ZENPMU_RECORDING_H
#define ZENPMU_RECORDING_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define RECORDING_MAGIC		"PERFILE2"
#define RECORDING_TEXT_MAX	256

/* One file descriptor of perf's: an event on one CPU or thread. */
struct instance {
	uint64_t id;
	struct event *event;
	struct instance *next;
	/* The last reading, in a file of perf stat. */
	uint64_t value, enabled, running;
};

/* An event as the user named it. */
struct event {
	struct event *next;
	struct instance *instances;
	struct perf_event_attr attr;
	char name[RECORDING_TEXT_MAX];
	char pmu[RECORDING_TEXT_MAX];
	uint64_t samples;
	uint64_t weight;	/* the sum of the samples' periods */
	uint64_t lost_in_ring;	/* by LOST records that bear its ids */
	uint64_t lost_at_end;	/* as perf read it when it finished */
	uint64_t throttles;
};

struct recording {
	/* Set by the caller, or NULL. @total is 0 if it is not known. */
	void (*progress)(uint64_t done, uint64_t total);

	struct event *events, *last_event;
	void *instances_by_id;
	char host[RECORDING_TEXT_MAX];
	char kernel[RECORDING_TEXT_MAX];
	char perf_version[RECORDING_TEXT_MAX];
	bool is_pipe, is_directory, is_compressed;
	bool cpu_is_zenpmu;	/* the driver was in primary mode */
	bool has_readings;
	bool has_final_losses;	/* lost_at_end is to be believed */
	uint64_t bytes_read, bytes_total;
	/* A checksum of the kernel's records, in whatever order they come. */
	uint64_t fingerprint;
	char error[2 * RECORDING_TEXT_MAX];
};

/*
 * Both take a zeroed @rec, and return 0, or -1 with the cause in @rec->error.
 * Call recording_free() either way. Texts hold whatever bytes the file did.
 */
int recording_read_path(struct recording *rec, const char *path);
int recording_read_stream(struct recording *rec, FILE *stream);
void recording_free(struct recording *rec);

#endif
