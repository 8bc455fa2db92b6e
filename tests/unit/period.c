// SPDX-License-Identifier: GPL-2.0
/* Counter wraps, the splitting of counts into periods, and the rate limiter. */
#include <zenpmu/period.h>

#include "property.h"

#define TRIALS 100000

static u64 any_period(void)
{
	return any_magnitude(63) ?: 1;
}

static void extension_follows_the_count(void)
{
	u64 truth = -(1ULL << 52), extended = truth;

	for (int i = 0; i < TRIALS; i++) {
		truth += any_magnitude(48);
		extended = zenpmu_extend(extended, truth & ZENPMU_COUNTER_MASK);
		expect(extended == truth);
	}
}

static void extension_ignores_high_bits(void)
{
	for (int i = 0; i < TRIALS; i++) {
		u64 base = any_magnitude(64), truth = base + any_magnitude(48);

		expect(zenpmu_extend(base, truth ^ any_u64() << 48) == truth);
	}
}

static void splitting_conserves_events(void)
{
	u64 counted = 0, sampled = 0, unfinished = 0;

	for (int i = 0; i < TRIALS; i++) {
		u64 events = any_magnitude(48), period = any_period(), weight;

		counted += events;
		unfinished += events;
		weight = zenpmu_period_take(&unfinished, period);
		sampled += weight;
		expect(weight % period == 0);
		expect(unfinished < period);
		expect(counted == sampled + unfinished);
	}
}

static void overflow_comes_at_the_period(void)
{
	for (int i = 0; i < TRIALS; i++) {
		u64 period = any_period(), unfinished = any_magnitude(63);
		u64 left = zenpmu_period_left(unfinished, period);

		expect(left >= 1 && left < 1ULL << 47);
		if (unfinished >= period)
			expect(left == 1);
		else if (period - unfinished < 1ULL << 47)
			expect(unfinished + left == period);
		else
			expect(left == ZENPMU_MAX_PERIOD);
	}
}

/* Where the product overflows, the rate is rounded down to a whole number. */
static void scaling_matches_wide_arithmetic(void)
{
	for (int i = 0; i < TRIALS; i++) {
		u64 events = any_magnitude(64), elapsed = any_magnitude(64);
		u64 wanted = any_magnitude(64);
		u64 period = zenpmu_period_scale(events, elapsed, wanted);
		__uint128_t product = (__uint128_t)events * wanted;
		u64 exact = min(product / (elapsed ?: 1), ZENPMU_MAX_PERIOD);

		expect(period <= exact);
		expect(exact - period <= (product >> 64 ? wanted : 0));
	}
}

static void approach_arrives_without_overshoot(void)
{
	for (int i = 0; i < TRIALS / 100; i++) {
		u64 period = any_magnitude(47) ?: 1, target = any_magnitude(47);
		u64 goal = target ?: 1;

		/* Seven eighths to the power of 250 are less than 2^-47. */
		for (int step = 0; step < 250; step++) {
			u64 next = zenpmu_period_approach(period, target);

			expect(next >= min(period, goal));
			expect(next <= max(period, goal));
			expect(llabs((s64)(next - period)) <=
			       llabs((s64)(target - period)) / 8 + 1);
			period = next;
		}
		expect(period == goal);
	}
}

/* The time that @charges take for a caller who waits as long as it is told. */
static u64 obey_limiter(u64 now, u64 gap, u64 cost, u64 burst, u64 charges)
{
	struct zenpmu_limiter limiter = { .last = now };
	u64 start = now;

	while (charges--) {
		zenpmu_limiter_charge(&limiter, now, cost);
		now += max(gap, zenpmu_limiter_wait(&limiter, burst));
	}
	return now - start;
}

/* Half of these start just before the clock wraps. */
static u64 any_time(void)
{
	return any_below(2) ? any_u64() : -any_magnitude(20);
}

static void limiter_caps_the_rate(void)
{
	for (int i = 0; i < TRIALS / 100; i++) {
		u64 cost = any_magnitude(20) + 1, burst = any_below(50 * cost);

		expect(obey_limiter(any_time(), any_below(cost / 2 + 1), cost,
				    burst, 1000) == 1000 * cost - burst);
	}
}

static void limiter_spares_a_slow_caller(void)
{
	for (int i = 0; i < TRIALS / 100; i++) {
		u64 cost = any_magnitude(20), gap = cost + any_magnitude(20);

		expect(obey_limiter(any_time(), gap, cost, any_magnitude(20),
				    1000) == 1000 * gap);
	}
}

static void limiter_saves_no_credit(void)
{
	for (int i = 0; i < TRIALS; i++) {
		struct zenpmu_limiter limiter = { 1ULL << 50, any_magnitude(30) };
		u64 cost = any_magnitude(30), idle = limiter.debt;
		u64 later = limiter.last + idle + any_magnitude(40);
		u64 reset = any_magnitude(49);

		zenpmu_limiter_charge(&limiter, i % 2 ? later : reset, cost);
		expect(zenpmu_limiter_wait(&limiter, 0) == cost);
	}
}

int main(void)
{
	static const struct property properties[] = {
		{ "a 48-bit counter extends across every wrap",
		  extension_follows_the_count },
		{ "whatever is above its 48 bits is ignored",
		  extension_ignores_high_bits },
		{ "samples and the unfinished period add up to the count",
		  splitting_conserves_events },
		{ "the next overflow completes the period, if a counter can",
		  overflow_comes_at_the_period },
		{ "scaling a period agrees with 128-bit arithmetic",
		  scaling_matches_wide_arithmetic },
		{ "tuning reaches its target in small steps, and never 0",
		  approach_arrives_without_overshoot },
		{ "the limiter allows its rate and one burst",
		  limiter_caps_the_rate },
		{ "it never delays a caller below that rate",
		  limiter_spares_a_slow_caller },
		{ "idleness or a reset clock clears its debt, and no more",
		  limiter_saves_no_credit },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
