// SPDX-License-Identifier: GPL-2.0
/* A ledger's lines. Their names are an interface: add, but never rename. */
#include <zenpmu/ledger.h>

const char * const zenpmu_line_names[ZENPMU_NR_LINES] = {
	[ZENPMU_ACCEPTED]		= "accepted",
	[ZENPMU_EMITTED]		= "emitted",
	[ZENPMU_MERGED]			= "merged",
	[ZENPMU_FILTERED]		= "filtered",
	[ZENPMU_DROPPED]		= "dropped",
	[ZENPMU_DROPPED_NO_RING]	= "dropped_no_ring",
	[ZENPMU_DROPPED_RING_FULL]	= "dropped_ring_full",
	[ZENPMU_DROPPED_BACKLOG_FULL]	= "dropped_backlog_full",
	[ZENPMU_DROPPED_UNREAD]		= "dropped_unread",
	[ZENPMU_DROPPED_EMIT_FAILED]	= "dropped_emit_failed",
	[ZENPMU_QUEUED]			= "queued",
	[ZENPMU_REPLAYED]		= "replayed",
	[ZENPMU_STACK_OMITTED]		= "stack_omitted",
	[ZENPMU_RESTAMPED]		= "restamped",
	[ZENPMU_THROTTLED]		= "throttled",
	[ZENPMU_RECOVERED]		= "recovered",
	[ZENPMU_REPAIRED]		= "repaired",
	[ZENPMU_BORROWED]		= "borrowed",
	[ZENPMU_COUNTED]		= "counted",
	[ZENPMU_PERIOD_EMITTED]		= "period_emitted",
	[ZENPMU_PERIOD_FILTERED]	= "period_filtered",
	[ZENPMU_PERIOD_DROPPED]		= "period_dropped",
	[ZENPMU_PERIOD_QUEUED]		= "period_queued",
	[ZENPMU_PERIOD_UNFINISHED]	= "period_unfinished",
	[ZENPMU_SKIPPED]		= "skipped",
	[ZENPMU_MERGED_ACROSS]		= "merged_across",
	[ZENPMU_ADOPTED]		= "adopted",
	[ZENPMU_UNSERVED]		= "unserved",
};

const char * const zenpmu_live_names[ZENPMU_NR_LIVE] = {
	[ZENPMU_LIVE_EVENTS]		= "events",
	[ZENPMU_LIVE_RESERVED]		= "reserved",
	[ZENPMU_LIVE_STREAMS]		= "streams",
	[ZENPMU_LIVE_RINGS]		= "rings",
	[ZENPMU_LIVE_BACKLOG_BYTES]	= "backlog_bytes",
	[ZENPMU_LIVE_TIMERS]		= "timers",
	[ZENPMU_LIVE_PROBES]		= "probes",
};

atomic_long_t zenpmu_live[ZENPMU_NR_LIVE];
struct zenpmu_ledger zenpmu_global_ledger;

void zenpmu_ledger_drop(struct zenpmu_ledger *ledger, enum zenpmu_line reason,
			u64 overflows, u64 weight)
{
	zenpmu_ledger_add(ledger, reason, overflows);
	zenpmu_ledger_add(ledger, ZENPMU_DROPPED, overflows);
	zenpmu_ledger_add(ledger, ZENPMU_PERIOD_DROPPED, weight);
}

void zenpmu_ledger_sum(struct zenpmu_ledger *total,
		       const struct zenpmu_ledger *part)
{
	enum zenpmu_line line;

	for (line = 0; line < ZENPMU_NR_LINES; line++)
		zenpmu_ledger_add(total, line, zenpmu_ledger_read(part, line));
}
