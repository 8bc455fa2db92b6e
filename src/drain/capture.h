/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A waiting sample is the bytes that the core would have written, from just
 * after the record's header. So it keeps every field, and holds no task and no
 * child event. Only a user stack differs: it is cut to the part that is valid.
 *
 * Capturing is NMI-safe, and needs interrupts off.
 */
#ifndef ZENPMU_CAPTURE_H
#define ZENPMU_CAPTURE_H

#include <zenpmu/compat.h>

#include "stream.h"

/* A sample that has been filled in, and points into the CPU's buffers. */
struct zenpmu_capture {
	struct perf_sample_data data;
	struct perf_event *event;
	struct pt_regs *regs;
	/* The PMU's, or NULL. */
	const struct perf_raw_record *raw;
	const struct perf_branch_stack *branches;
	u32 nr_values;		/* events in its PERF_SAMPLE_READ */
	u32 bytes;		/* of the record that the core would write */
};

/* At open: whether such samples can be captured, and stream->varying_bytes. */
bool zenpmu_capture_supports(const struct perf_event_attr *attr);
u32 zenpmu_capture_varying_bytes(const struct perf_event_attr *attr);

/* Whether @raw is of IBS's form: one piece that needs no padding. */
static inline bool zenpmu_capture_is_plain(const struct perf_raw_record *raw)
{
	return perf_raw_frag_last(&raw->frag) && !raw->frag.copy &&
	       raw->frag.size % sizeof(u64) == sizeof(u32);
}

/*
 * Of the PMUs that we serve, only IBS presets these fields. Its call chain may
 * lack the user part, which then comes in a record of its own that would
 * overtake the sample.
 */
static inline bool zenpmu_capture_can_keep(const struct perf_event *event,
					   const struct perf_sample_data *data)
{
	if (data->sample_flags & PERF_SAMPLE_RAW && data->raw &&
	    !zenpmu_capture_is_plain(data->raw))
		return false;
	return !(data->sample_flags & PERF_SAMPLE_CALLCHAIN &&
		 zenpmu_defers_callchain(event));
}

void zenpmu_capture_prepare(struct zenpmu_capture *capture,
			    struct zenpmu_stream *stream,
			    struct perf_event *event,
			    const struct perf_sample_data *data,
			    struct pt_regs *regs);

/*
 * Fills in all of @entry but its key, weight and overflows. Its payload must
 * have room for capture->bytes, less the record's header.
 */
void zenpmu_capture_write(const struct zenpmu_capture *capture,
			  struct zenpmu_stream *stream,
			  struct zenpmu_entry *entry);

#endif
