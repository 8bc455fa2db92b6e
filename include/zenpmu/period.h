/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arithmetic of counters, periods and rate limits. Pure, so that the unit
 * tests can walk it on any host.
 */
#ifndef ZENPMU_PERIOD_H
#define ZENPMU_PERIOD_H

#include <linux/minmax.h>
#include <linux/overflow.h>
#include <linux/types.h>

#define ZENPMU_COUNTER_MASK	((1ULL << 48) - 1)
#define ZENPMU_MAX_PERIOD	((1ULL << 47) - 1)

/* The first number from @base on whose low 48 bits are those of @raw. */
static inline u64 zenpmu_extend(u64 base, u64 raw)
{
	return base + ((raw - base) & ZENPMU_COUNTER_MASK);
}

/* Takes the whole periods out of @unfinished: the weight of a sample. */
static inline u64 zenpmu_period_take(u64 *unfinished, u64 period)
{
	u64 weight = *unfinished - *unfinished % period;

	*unfinished -= weight;
	return weight;
}

/* Events until the next overflow: at least 1, at most what a counter holds. */
static inline u64 zenpmu_period_left(u64 unfinished, u64 period)
{
	if (unfinished >= period)
		return 1;
	return min(period - unfinished, ZENPMU_MAX_PERIOD);
}

/* The period that lasts @wanted, if @events took @elapsed. Saturates. */
static inline u64 zenpmu_period_scale(u64 events, u64 elapsed, u64 wanted)
{
	u64 period;

	elapsed = max(elapsed, 1ULL);
	if (!check_mul_overflow(events, wanted, &period))
		period /= elapsed;
	else if (check_mul_overflow(events / elapsed, wanted, &period))
		period = ZENPMU_MAX_PERIOD;
	return min(period, ZENPMU_MAX_PERIOD);
}

/* Moves @period an eighth of the way to @target, as the core's tuning does. */
static inline u64 zenpmu_period_approach(u64 period, u64 target)
{
	if (target > period)
		return period + (target - period + 7) / 8;
	return max(period - (period - target + 7) / 8, 1ULL);
}

/* A leaky bucket. All times are in one unit, whichever the caller's. */
struct zenpmu_limiter {
	u64 last;	/* when it was last charged */
	u64 debt;	/* the time owed then */
};

/* The time since the last charge; for ever, if the clock has been reset. */
static inline u64 zenpmu_limiter_elapsed(const struct zenpmu_limiter *limiter,
					 u64 now)
{
	return now - limiter->last;
}

static inline void zenpmu_limiter_charge(struct zenpmu_limiter *limiter,
					 u64 now, u64 cost)
{
	limiter->debt -= min(limiter->debt,
			     zenpmu_limiter_elapsed(limiter, now));
	limiter->debt += cost;
	limiter->last = now;
}

/* How long after the last charge the debt is back within @burst. */
static inline u64 zenpmu_limiter_wait(const struct zenpmu_limiter *limiter,
				      u64 burst)
{
	return limiter->debt > burst ? limiter->debt - burst : 0;
}

#endif
