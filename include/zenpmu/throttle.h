/* SPDX-License-Identifier: GPL-2.0 */
/* How long a sampler's next period is. Times are TSC ticks. NMI-safe. */
#ifndef ZENPMU_THROTTLE_H
#define ZENPMU_THROTTLE_H

#include <linux/perf_event.h>
#include <asm/tsc.h>

#include <zenpmu/nmi_cost.h>
#include <zenpmu/period.h>

/* NMIs may take a quarter of a CPU. */
#define ZENPMU_TIME_FACTOR	4
/* An NMI that took longer than 250 us was held up by an SMI or a hypervisor. */
#define ZENPMU_MAX_CHARGE_MS	1

DECLARE_PER_CPU(struct zenpmu_limiter, zenpmu_nmi_time);

/* @event has overflowed at @tsc, @weight events after it last did. */
void zenpmu_throttle_pace(struct perf_event *event, u64 weight, u64 tsc);

/* This CPU has spent the time since @start on overflows. */
static __always_inline void zenpmu_throttle_charge(u64 start)
{
	struct zenpmu_limiter *limiter = this_cpu_ptr(&zenpmu_nmi_time);
	u64 spent = zenpmu_nmi_cost(zenpmu_limiter_elapsed(limiter, start));

	spent += rdtsc() - start;
	zenpmu_limiter_charge(limiter, start,
			      min(spent * ZENPMU_TIME_FACTOR,
				  (u64)tsc_khz * ZENPMU_MAX_CHARGE_MS));
}

#endif
