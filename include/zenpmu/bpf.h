/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of events on our own counters that have a BPF program, or sigtrap. */
#ifndef ZENPMU_BPF_H
#define ZENPMU_BPF_H

#include <linux/perf_event.h>

/* At the open of a sampler, once the drain has seen its overflow handler. */
void zenpmu_bpf_prepare(struct perf_event *event);

/* Where ZENPMU_BPF_IN_HANDLER holds. Books the outcome. */
void zenpmu_bpf_call_handler(struct perf_event *event, u64 weight,
			     struct pt_regs *regs);

/*
 * Elsewhere, and for sigtrap. Returns as zenpmu_sample_accept(), and books the
 * outcome if true.
 */
bool zenpmu_bpf_deliver(struct perf_event *event, u64 weight,
			struct pt_regs *regs);

#endif
