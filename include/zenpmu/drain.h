/* SPDX-License-Identifier: GPL-2.0 */
/* The lossless drain: into the backlog, and out of it. See docs/drain.md. */
#ifndef ZENPMU_DRAIN_H
#define ZENPMU_DRAIN_H

#include <zenpmu/emit.h>

/* The producer: emits an accepted overflow through @handler, or queues it. */
void zenpmu_drain_accept(const struct zenpmu_parcel *parcel,
			 perf_overflow_handler_t handler,
			 struct perf_sample_data *data, struct pt_regs *regs);

/* A pass from the event's del, before it gives up its counter. */
void zenpmu_drain_evict(struct zenpmu_stream *stream);

/*
 * A pass from anywhere else with interrupts off, but not the NMI. It does
 * nothing unless this CPU may write the ring; with @cpu_is_gone the caller
 * vouches that no other will. Returns whether another should follow at once.
 */
bool zenpmu_drain_pass(struct zenpmu_stream *stream, bool cpu_is_gone);

/* The reader has ended a round of its rings. From any CPU under RCU. */
void zenpmu_drain_end_round(struct zenpmu_stream *stream);

/* Hints, from any CPU under RCU. */
bool zenpmu_drain_is_waiting(struct zenpmu_stream *stream);
bool zenpmu_drain_is_due(struct zenpmu_stream *stream);
int zenpmu_drain_cpu(struct zenpmu_stream *stream);

/* Books all that is queued as unread. No producer may see the backlog. */
void zenpmu_drain_abandon(struct zenpmu_stream *stream);

#endif
