/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lossless drain. It takes the samples that some PMU has produced, and
 * sees that they reach the reader: at once if the ring has room, and otherwise
 * through the ring's backlog. It knows nothing of counters. docs/drain.md says
 * what it promises, and docs/architecture.md how src/drain/ is laid out.
 *
 * A stream is the drain's record of an event that a user opened, and serves its
 * inherited children too. The drain finds it through that event's pmu_private,
 * which has to point to a structure that begins with the stream's address.
 */
#ifndef ZENPMU_DRAIN_H
#define ZENPMU_DRAIN_H

#include <linux/perf_event.h>

#include <zenpmu/knobs.h>
#include <zenpmu/ledger.h>

struct zenpmu_stream;

/* What these point to must last until the stream is closed. */
struct zenpmu_stream_config {
	struct zenpmu_ledger *ledger;
	struct zenpmu_stream_stats *stats;
	struct zenpmu_knob *knobs;	/* all ZENPMU_NR_KNOBS of them */
	bool steady;			/* never merge its samples */
	bool keeps_order;	/* treat no task's samples otherwise than the rest */
	bool wraps_handler;	/* event->overflow_handler will lead to the drain */
	bool needs_no_ring;	/* without one, its samples do not read as lost */
};

/*
 * The way in, in the place of the core's overflow handler: books the sample as
 * accepted, and emits, queues or drops it. Like that handler it is NMI-safe,
 * and needs interrupts off, on the CPU where the event runs.
 */
void zenpmu_drain_overflow(struct perf_event *event,
			   struct perf_sample_data *data, struct pt_regs *regs);

/*
 * In the same context. A sample that the core has to output itself is booked by
 * calling these before and after. The second takes what the first returned.
 */
u64 zenpmu_drain_bypass_begin(struct perf_event *event);
void zenpmu_drain_bypass_end(struct perf_event *event, u64 begin, u64 weight,
			     bool filtered);

/* In the same context: a rate limit has passed over that many whole periods. */
void zenpmu_drain_skip(struct perf_event *event, u64 periods);

/*
 * From the PMU's add and del, if it is ours. The first has the ring found
 * before the first overflow; the second is for the pause_drain knob.
 */
void zenpmu_drain_sched_in(struct perf_event *event);
void zenpmu_drain_sched_out(struct perf_event *event);

/* These may sleep. Open from event_init, and close from destroy. */
struct zenpmu_stream *
zenpmu_stream_open(struct perf_event *event,
		   const struct zenpmu_stream_config *config);
void zenpmu_stream_close(struct zenpmu_stream *stream);
void zenpmu_stream_mapped(struct zenpmu_stream *stream, struct mm_struct *mm);
/* The pause_drain knob has been written. Returns once it has taken effect. */
void zenpmu_stream_pause_changed(struct zenpmu_stream *stream);

int zenpmu_drain_init(void);
void zenpmu_drain_exit(void);

#endif
