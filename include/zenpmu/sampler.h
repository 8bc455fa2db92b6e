/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampling event on its counter. While its bit is in cpu->armed the NMI owns
 * the event's period and its counter's value; otherwise the perf callbacks do.
 */
#ifndef ZENPMU_SAMPLER_H
#define ZENPMU_SAMPLER_H

#include <zenpmu/counter.h>

/* With interrupts off, between add and del. Stopping is NMI-safe. */
void zenpmu_sampler_start(struct zenpmu_cpu *cpu, struct perf_event *event);
void zenpmu_sampler_stop(struct zenpmu_cpu *cpu, struct perf_event *event);

/* In the NMI, which began at @tsc. Returns whether @event had overflowed. */
bool zenpmu_sampler_serve(struct zenpmu_cpu *cpu, struct perf_event *event,
			  struct pt_regs *regs, u64 tsc);

#endif
