/* SPDX-License-Identifier: GPL-2.0 */
/* How long a sampler's next period is. Times are TSC ticks. NMI-safe. */
#ifndef ZENPMU_THROTTLE_H
#define ZENPMU_THROTTLE_H

#include <linux/perf_event.h>
#include <asm/tsc.h>

#include <zenpmu/nmi_cost.h>
#include <zenpmu/params.h>
#include <zenpmu/parent.h>
#include <zenpmu/period.h>

/* The limits hold on average, with this much credit for a burst. */
#define ZENPMU_BURST_MS		4
/* NMIs may take a quarter of a CPU. */
#define ZENPMU_TIME_FACTOR	4
/* An NMI that took longer than 250 us was held up by an SMI or a hypervisor. */
#define ZENPMU_MAX_CHARGE_MS	1

DECLARE_PER_CPU(struct zenpmu_limiter, zenpmu_nmi_time);

static __always_inline u64 zenpmu_throttle_second(void)
{
	return (u64)tsc_khz * MSEC_PER_SEC;
}

/* The less common parts of zenpmu_throttle_pace(). @weight events took @elapsed. */
void zenpmu_throttle_tune_frequency(struct perf_event *event, u64 weight,
				    u64 elapsed);
void zenpmu_throttle_stretch(struct perf_event *event, u64 weight, u64 elapsed,
			     u64 wait);

/* @event has overflowed at @tsc, @weight events after it last did. */
static __always_inline void zenpmu_throttle_pace(struct perf_event *event,
						 u64 weight, u64 tsc)
{
	struct zenpmu_event *ze = zenpmu_event(event);
	u64 elapsed = zenpmu_limiter_elapsed(&ze->rate, tsc);
	u64 burst, wait;

	if (event->attr.freq)
		zenpmu_throttle_tune_frequency(event, weight, elapsed);

	zenpmu_limiter_charge(&ze->rate, tsc,
			      zenpmu_throttle_second() /
				      READ_ONCE(zenpmu_params.max_sample_rate));
	burst = (u64)tsc_khz * ZENPMU_BURST_MS;
	wait = max(zenpmu_limiter_wait(&ze->rate, burst),
		   zenpmu_limiter_wait(this_cpu_ptr(&zenpmu_nmi_time), burst));
	if (unlikely(wait || ze->stretch))
		zenpmu_throttle_stretch(event, weight, elapsed, wait);
}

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
