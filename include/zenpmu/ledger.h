/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ledgers. Any context may add to one, the NMI included. Two equations
 * hold whenever the events behind a ledger are stopped:
 *
 *	accepted == emitted + merged + filtered + dropped + queued
 *	counted == the sum of the period_* lines
 */
#ifndef ZENPMU_LEDGER_H
#define ZENPMU_LEDGER_H

#include <linux/atomic.h>
#include <linux/types.h>

#include <zenpmu/timeline.h>

/* docs/debugfs.md says what each means. */
enum zenpmu_line {
	ZENPMU_ACCEPTED,
	ZENPMU_EMITTED,
	ZENPMU_MERGED,
	ZENPMU_FILTERED,
	ZENPMU_DROPPED,
	ZENPMU_DROPPED_NO_RING,
	ZENPMU_DROPPED_RING_FULL,
	ZENPMU_DROPPED_BACKLOG_FULL,
	ZENPMU_DROPPED_UNREAD,
	ZENPMU_DROPPED_EMIT_FAILED,
	ZENPMU_QUEUED,
	ZENPMU_REPLAYED,
	ZENPMU_STACK_OMITTED,
	ZENPMU_RESTAMPED,
	ZENPMU_THROTTLED,
	ZENPMU_RECOVERED,
	ZENPMU_REPAIRED,
	ZENPMU_BORROWED,
	ZENPMU_COUNTED,
	ZENPMU_PERIOD_EMITTED,
	ZENPMU_PERIOD_FILTERED,
	ZENPMU_PERIOD_DROPPED,
	ZENPMU_PERIOD_QUEUED,
	ZENPMU_PERIOD_UNFINISHED,
	ZENPMU_SKIPPED,
	ZENPMU_MERGED_ACROSS,
	ZENPMU_ADOPTED,
	ZENPMU_UNSERVED,
	ZENPMU_NR_LINES
};

struct zenpmu_ledger {
	atomic64_t line[ZENPMU_NR_LINES];
};

/* Why samples were merged. These bits are an interface too. */
#define ZENPMU_MERGED_FOR_MEMORY	1
#define ZENPMU_MERGED_FOR_LAST_READ	2
#define ZENPMU_MERGED_AT_RISK		4

/* A sampler's figures that cannot be added up. Use READ_ONCE(). */
struct zenpmu_stream_stats {
	u64 ring_bytes, stall_bytes, stall_memory;
	u64 first_sample_time, last_sample_time;
	unsigned int merge_causes;
	/* By the samples' own times. Only a picture: readers and writers may race. */
	struct zenpmu_timeline replayed_at, merged_at, lost_at;
};

/* What the driver holds right now. */
enum zenpmu_live_id {
	ZENPMU_LIVE_EVENTS,
	ZENPMU_LIVE_RESERVED,
	ZENPMU_LIVE_STREAMS,
	ZENPMU_LIVE_RINGS,
	ZENPMU_LIVE_BACKLOG_BYTES,
	ZENPMU_LIVE_TIMERS,
	ZENPMU_LIVE_PROBES,
	ZENPMU_NR_LIVE
};

extern const char * const zenpmu_line_names[ZENPMU_NR_LINES];
extern const char * const zenpmu_live_names[ZENPMU_NR_LIVE];
extern atomic_long_t zenpmu_live[ZENPMU_NR_LIVE];

/* The totals of closed events, and whatever belongs to no event. */
extern struct zenpmu_ledger zenpmu_global_ledger;

static inline void zenpmu_ledger_add(struct zenpmu_ledger *ledger,
				     enum zenpmu_line line, s64 amount)
{
	atomic64_add(amount, &ledger->line[line]);
}

static inline u64 zenpmu_ledger_read(const struct zenpmu_ledger *ledger,
				     enum zenpmu_line line)
{
	return atomic64_read(&ledger->line[line]);
}

static inline void zenpmu_live_add(enum zenpmu_live_id what, long amount)
{
	atomic_long_add(amount, &zenpmu_live[what]);
}

void zenpmu_ledger_drop(struct zenpmu_ledger *ledger, enum zenpmu_line reason,
			u64 overflows, u64 weight);
void zenpmu_ledger_sum(struct zenpmu_ledger *total,
		       const struct zenpmu_ledger *part);

#endif
