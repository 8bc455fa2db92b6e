// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel exports neither its sample-rate limits nor its tuning at each
 * overflow, so we have our own. Past a limit the period is lengthened and the
 * counter runs on: the samples grow heavier, and no event goes unaccounted.
 */
#include <asm/tsc.h>

#include <zenpmu/parent.h>
#include <zenpmu/throttle.h>

/*
 * A period that is lengthened for a limit (ze->stretch) grows by at most this
 * factor at each overflow. Otherwise one odd reading could make it so long that
 * no further overflow comes to correct it.
 */
#define MAX_GROWTH	16

DEFINE_PER_CPU(struct zenpmu_limiter, zenpmu_nmi_time);

/*
 * For an event with attr.freq. The core adjusts its period at each tick, but
 * starts from a period of 1 and takes many ticks to converge. So we also adjust
 * it at each overflow, as the core does for the in-tree driver.
 */
void zenpmu_throttle_tune_frequency(struct perf_event *event, u64 weight,
				    u64 elapsed)
{
	u64 second = zenpmu_throttle_second();
	u64 target;

	/*
	 * After two ticks the task has probably been off the CPU, and the time
	 * says nothing of the rate of events.
	 */
	if (elapsed >= 2 * second / HZ)
		return;
	target = zenpmu_period_scale(weight, elapsed,
				     second / event->attr.sample_freq);
	event->hw.sample_period =
		zenpmu_period_approach(event->hw.sample_period, target);
}

/*
 * The period that would take @wait, if @weight events took @elapsed. With no
 * @wait the last one is halved. Returns 0 once the period that the user asked
 * for is long enough.
 */
static u64 zenpmu_throttle_next_stretch(struct perf_event *event, u64 weight,
					u64 elapsed, u64 wait)
{
	u64 last = max(zenpmu_event(event)->stretch, event->hw.last_period);
	u64 stretch = last / 2;

	if (wait)
		stretch = min(zenpmu_period_scale(weight, elapsed, wait),
			      min(last, ZENPMU_MAX_PERIOD) * MAX_GROWTH);
	return stretch > event->hw.sample_period ? stretch : 0;
}

void zenpmu_throttle_stretch(struct perf_event *event, u64 weight, u64 elapsed,
			     u64 wait)
{
	struct zenpmu_event *ze = zenpmu_event(event);

	ze->stretch = zenpmu_throttle_next_stretch(event, weight, elapsed, wait);
	if (ze->stretch)
		zenpmu_ledger_add(&ze->ledger, ZENPMU_THROTTLED, 1);
}
