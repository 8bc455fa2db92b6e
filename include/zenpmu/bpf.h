/* SPDX-License-Identifier: GPL-2.0 */
/* Samples of events that have a BPF program, on 6.12 and later. */
#ifndef ZENPMU_BPF_H
#define ZENPMU_BPF_H

#include <linux/perf_event.h>

/* Returns as zenpmu_sample_accept(), and has booked the outcome if true. */
bool zenpmu_bpf_deliver(struct perf_event *event, u64 weight,
			struct pt_regs *regs);

#endif
