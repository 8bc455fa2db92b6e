// SPDX-License-Identifier: GPL-2.0
/* The core's output routine returns nothing, so its traces have to tell. */
#include <zenpmu/compat.h>
#include <zenpmu/emit.h>

/* No sample_type: the output routine overwrites it. */
#define NOT_OUTPUT	U64_MAX

/* The losses that the core has counted and we have not put down to anything. */
static __always_inline u64 unexplained(struct zenpmu_stream *stream,
				       struct perf_event *parent)
{
	u64 explained, lost;

	/* An NMI that queues a sample moves both. */
	do {
		explained = atomic64_read(&stream->explained);
		lost = atomic64_read(&parent->lost_samples);
	} while (explained != atomic64_read(&stream->explained));
	return lost - explained;
}

u64 zenpmu_emit_mark(const struct zenpmu_parcel *parcel)
{
	return unexplained(parcel->stream, zenpmu_parent_event(parcel->event));
}

void zenpmu_emit_drop(const struct zenpmu_parcel *parcel,
		      enum zenpmu_line reason)
{
	zenpmu_ledger_drop(parcel->ledger, reason, parcel->sum.overflows,
			   parcel->sum.weight);
	zenpmu_charge_lost(parcel->stream, zenpmu_parent_event(parcel->event),
			   parcel->sum.overflows);
}

static __always_inline bool settle(const struct zenpmu_parcel *parcel, u64 mark,
				   bool filtered)
{
	struct perf_event *parent = zenpmu_parent_event(parcel->event);
	struct zenpmu_stream *stream = parcel->stream;
	struct zenpmu_ledger *ledger = parcel->ledger;

	if (filtered) {
		zenpmu_ledger_add(ledger, ZENPMU_FILTERED, 1);
		zenpmu_ledger_add(ledger, ZENPMU_PERIOD_FILTERED,
				  parcel->sum.weight);
		return false;
	}
	/* A kernel user's handler takes the sample itself, and needs no ring. */
	if (unlikely(!READ_ONCE(parent->rb) || READ_ONCE(stream->pageless)) &&
	    READ_ONCE(parent->owner) != ZENPMU_TOMBSTONE) {
		zenpmu_emit_drop(parcel, ZENPMU_DROPPED_NO_RING);
		return false;
	}
	if (unlikely(unexplained(stream, parent) != mark)) {
		/* The core has charged one record; it may have held more. */
		atomic64_inc(&stream->explained);
		zenpmu_charge_lost(stream, parent, parcel->sum.overflows - 1);
		zenpmu_ledger_drop(ledger, ZENPMU_DROPPED_RING_FULL,
				   parcel->sum.overflows, parcel->sum.weight);
		return false;
	}

	zenpmu_ledger_add(ledger, ZENPMU_EMITTED, 1);
	zenpmu_ledger_add(ledger, ZENPMU_PERIOD_EMITTED, parcel->sum.weight);
	if (unlikely(parcel->sum.overflows > 1))
		zenpmu_ledger_add(ledger, ZENPMU_MERGED,
				  parcel->sum.overflows - 1);
	return true;
}

bool zenpmu_emit_settle(const struct zenpmu_parcel *parcel, u64 mark,
			bool filtered)
{
	return settle(parcel, mark, filtered);
}

bool zenpmu_emit(const struct zenpmu_parcel *parcel,
		 perf_overflow_handler_t handler,
		 struct perf_sample_data *data, struct pt_regs *regs)
{
	struct perf_event *event = parcel->event;
	struct zenpmu_stream *stream = parcel->stream;
	u64 mark = unexplained(stream, zenpmu_parent_event(event));

	if (zenpmu_knob_take(&stream->parent->knob[ZENPMU_FAIL_EMIT])) {
		zenpmu_emit_drop(parcel, ZENPMU_DROPPED_EMIT_FAILED);
		return false;
	}

	/* 6.1 looks up its page without setting it, unless it is output too. */
	if (!ZENPMU_CAN_PRESET)
		data->addr = 0;
	data->type = NOT_OUTPUT;
	handler(event, data, regs);
	return settle(parcel, mark, ZENPMU_BPF_IN_HANDLER && event->prog &&
				    data->type == NOT_OUTPUT);
}
