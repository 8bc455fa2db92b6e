/* SPDX-License-Identifier: GPL-2.0 */
/* Precise events, which IBS samples in the place of a counter. */
#ifndef ZENPMU_PRECISE_H
#define ZENPMU_PRECISE_H

#include <linux/perf_event.h>

#define ZENPMU_MAX_PRECISE	2

/* Before our PMU is registered. */
void zenpmu_precise_init(void);
/* The highest precise_ip that this host can serve. */
unsigned int zenpmu_precise_max(void);

/* IBS's attr.config for a counter's @code, or -EOPNOTSUPP if it has none. */
s64 zenpmu_precise_config(u64 code);
/* The rest of event_init, for a precise event that has named us. */
int zenpmu_precise_open(struct perf_event *event, u64 code);

#endif
