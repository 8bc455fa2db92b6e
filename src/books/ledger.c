// SPDX-License-Identifier: GPL-2.0
/* The books' lines. Their names are an interface: add, but never rename. */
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
};

const char * const zenpmu_held_names[ZENPMU_NR_HELD] = {
	[ZENPMU_LIVE_EVENTS]		= "events",
	[ZENPMU_LIVE_RESERVED]		= "reserved",
	[ZENPMU_LIVE_STREAMS]		= "streams",
	[ZENPMU_LIVE_RINGS]		= "rings",
	[ZENPMU_LIVE_BACKLOG_BYTES]	= "backlog_bytes",
	[ZENPMU_LIVE_TIMERS]		= "timers",
	[ZENPMU_LIVE_PROBES]		= "probes",
};

atomic_long_t zenpmu_live[ZENPMU_NR_HELD];
struct zenpmu_ledger zenpmu_house_ledger;

void zenpmu_ledger_drop(struct zenpmu_ledger *ledger, enum zenpmu_line reason,
			struct zenpmu_sum sum)
{
	zenpmu_book(ledger, reason, sum.overflows);
	zenpmu_book(ledger, ZENPMU_DROPPED, sum.overflows);
	zenpmu_book(ledger, ZENPMU_PERIOD_DROPPED, sum.weight);
}

void zenpmu_ledger_add(struct zenpmu_ledger *total,
		       const struct zenpmu_ledger *part)
{
	enum zenpmu_line line;

	for (line = 0; line < ZENPMU_NR_LINES; line++)
		zenpmu_book(total, line, zenpmu_booked(part, line));
}
