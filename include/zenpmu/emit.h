/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Handing a sample to perf, and booking what became of it. NMI-safe; interrupts
 * must be off, on a CPU that may write the ring.
 */
#ifndef ZENPMU_EMIT_H
#define ZENPMU_EMIT_H

#include <zenpmu/stream.h>

/* A sample on its way. @ledger is where its outcome is booked. */
struct zenpmu_parcel {
	struct zenpmu_stream *stream;
	struct perf_event *event;
	struct zenpmu_ledger *ledger;
	struct zenpmu_sum sum;
};

/* Returns whether the sample arrived. */
bool zenpmu_emit(const struct zenpmu_parcel *parcel,
		 perf_overflow_handler_t handler,
		 struct perf_sample_data *data, struct pt_regs *regs);

/* For a caller that reaches the handler another way: before, and after. */
u64 zenpmu_emit_mark(const struct zenpmu_parcel *parcel);
bool zenpmu_emit_settle(const struct zenpmu_parcel *parcel, u64 mark,
			bool filtered);

void zenpmu_emit_drop(const struct zenpmu_parcel *parcel,
		      enum zenpmu_line reason);

/* Changes what PERF_FORMAT_LOST reads. */
static inline void zenpmu_charge_lost(struct zenpmu_stream *stream,
				      struct perf_event *parent, s64 samples)
{
	atomic64_add(samples, &parent->lost_samples);
	atomic64_add(samples, &stream->explained);
}

#endif
