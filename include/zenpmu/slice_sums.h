/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How far the rates of an event's slices scatter. Adding a slice takes three
 * multiplications and is exact; whoever reads does the dividing. Pure, so that
 * the unit tests can walk it on any host.
 */
#ifndef ZENPMU_SLICE_SUMS_H
#define ZENPMU_SLICE_SUMS_H

#include <linux/minmax.h>
#include <linux/types.h>

#define ZENPMU_PPB		1000000000ULL
#define ZENPMU_FRACTION_BITS	62

/* Sums over slices. Nothing overflows while @events and @time are below 2^63. */
struct zenpmu_slice_sums {
	__uint128_t events_squared, events_by_time, time_squared;
	u64 slices, events, time;
	u64 longest_gap;
};

static inline __uint128_t zenpmu_product(u64 a, u64 b)
{
	return (__uint128_t)a * b;
}

static inline void zenpmu_slice_sums_add(struct zenpmu_slice_sums *m,
					 u64 events, u64 time)
{
	m->slices++;
	m->events += events;
	m->time += time;
	m->events_squared += zenpmu_product(events, events);
	m->events_by_time += zenpmu_product(events, time);
	m->time_squared += zenpmu_product(time, time);
}

static inline void zenpmu_slice_sums_merge(struct zenpmu_slice_sums *total,
					   const struct zenpmu_slice_sums *part)
{
	total->slices += part->slices;
	total->events += part->events;
	total->time += part->time;
	total->events_squared += part->events_squared;
	total->events_by_time += part->events_by_time;
	total->time_squared += part->time_squared;
	total->longest_gap = max(total->longest_gap, part->longest_gap);
}

/*
 * @part / (@a * @b), which is at most 1, in fixed point and rounded down. By
 * long division, since the kernel cannot divide by 128 bits.
 */
static inline u64 zenpmu_fraction(__uint128_t part, u64 a, u64 b)
{
	__uint128_t whole = zenpmu_product(a, b);
	u64 quotient = 0;
	int bit;

	for (bit = ZENPMU_FRACTION_BITS; bit >= 0; bit--, part += part) {
		if (part >= whole) {
			part -= whole;
			quotient |= 1ULL << bit;
		}
	}
	return quotient;
}

/*
 * The variance of the slices' rates over the square of their mean rate, in
 * parts per billion, rounded up. A slice weighs as it does in the scaled count,
 * by its length: with n slices, C events in all and T time, this is
 *
 *	n^2 / (n - 1) * sum((events / C - time / T)^2)
 *
 * and the scaled count's relative variance is one n-th of it.
 */
static inline u64 zenpmu_slice_sums_variance(const struct zenpmu_slice_sums *m)
{
	u64 squares, products, variance, n = m->slices;
	__uint128_t ppb;

	if (n < 2 || !m->events || !m->time)
		return 0;

	squares = zenpmu_fraction(m->events_squared, m->events, m->events) +
		  zenpmu_fraction(m->time_squared, m->time, m->time);
	products = 2 * zenpmu_fraction(m->events_by_time, m->events, m->time);
	if (squares <= products)
		return 0;

	/* The bound keeps the product in 128 bits, and the result in 63. */
	ppb = zenpmu_product(squares - products,
			     min(n, 1ULL << 32) * ZENPMU_PPB);
	variance = (ppb + (1ULL << ZENPMU_FRACTION_BITS) - 1) >>
		   ZENPMU_FRACTION_BITS;
	return variance + (variance + n - 2) / (n - 1);
}

#endif
