// SPDX-License-Identifier: GPL-2.0
/* The integer statistics of slices, against floating point. */
#include <math.h>
#include <zenpmu/slice_sums.h>

#include "property.h"

#define TRIALS		2000
#define MAX_SLICES	200

struct slices {
	unsigned int count;
	u64 events[MAX_SLICES], time[MAX_SLICES];
};

/* At their largest, 200 of them nearly fill 63 bits. */
static struct slices any_slices(void)
{
	unsigned int event_bits = 1 + any_below(55);
	unsigned int time_bits = 1 + any_below(55);
	struct slices s = { .count = 2 + any_below(MAX_SLICES - 1) };

	for (unsigned int i = 0; i < s.count; i++) {
		s.events[i] = any_magnitude(event_bits) + !i;
		s.time[i] = any_magnitude(time_bits) + 1;
	}
	return s;
}

static struct zenpmu_slice_sums sum_up(const struct slices *s,
				       unsigned int from, unsigned int to)
{
	struct zenpmu_slice_sums m = {};

	for (unsigned int i = from; i < to; i++)
		zenpmu_slice_sums_add(&m, s->events[i], s->time[i]);
	return m;
}

/* The textbook's way: residuals around the mean rate, in a second pass. */
static long double reference_ppb(const struct slices *s)
{
	long double events = 0, time = 0, squares = 0;

	for (unsigned int i = 0; i < s->count; i++) {
		events += s->events[i];
		time += s->time[i];
	}
	for (unsigned int i = 0; i < s->count; i++)
		squares += powl(s->events[i] - events / time * s->time[i], 2);
	return 1e9L * squares / (s->count - 1) / powl(events / s->count, 2);
}

static void variance_is_the_textbooks(void)
{
	for (int i = 0; i < TRIALS; i++) {
		struct slices s = any_slices();
		struct zenpmu_slice_sums m = sum_up(&s, 0, s.count);
		double excess =
			zenpmu_slice_sums_variance(&m) - reference_ppb(&s);

		expect(excess > -0.001 && excess < 3);
	}
}

static void one_rate_has_no_variance(void)
{
	for (int i = 0; i < TRIALS; i++) {
		u64 rate = any_magnitude(8) + 1;
		struct zenpmu_slice_sums m = {};

		for (int slice = 0; slice < 100; slice++) {
			u64 time = any_magnitude(40) + 1;

			zenpmu_slice_sums_add(&m, rate * time, time);
		}
		expect(zenpmu_slice_sums_variance(&m) == 0);
	}
}

static void merging_loses_nothing(void)
{
	for (int i = 0; i < TRIALS; i++) {
		struct slices s = any_slices();
		unsigned int cut = any_below(s.count + 1);
		struct zenpmu_slice_sums whole = sum_up(&s, 0, s.count);
		struct zenpmu_slice_sums head = sum_up(&s, 0, cut);
		struct zenpmu_slice_sums tail = sum_up(&s, cut, s.count);
		u64 gap = any_u64();

		head.longest_gap = gap;
		tail.longest_gap = any_u64();
		zenpmu_slice_sums_merge(&head, &tail);
		expect(head.slices == s.count);
		expect(head.longest_gap == max(gap, tail.longest_gap));
		expect(zenpmu_slice_sums_variance(&head) ==
		       zenpmu_slice_sums_variance(&whole));
	}
}

static void too_little_gives_zero(void)
{
	struct zenpmu_slice_sums none = {}, one = {}, silent = {};

	zenpmu_slice_sums_add(&one, 7, 1000);
	zenpmu_slice_sums_add(&silent, 0, 1000);
	zenpmu_slice_sums_add(&silent, 0, 3000);
	expect(zenpmu_slice_sums_variance(&none) == 0);
	expect(zenpmu_slice_sums_variance(&one) == 0);
	expect(zenpmu_slice_sums_variance(&silent) == 0);
}

/* Rates of 1 and 3 have a mean of 2 and a variance of 1: a quarter. */
static void a_billion_slices_keep_their_precision(void)
{
	struct zenpmu_slice_sums m = {};

	zenpmu_slice_sums_add(&m, 4000000, 4000000);
	zenpmu_slice_sums_add(&m, 12000000, 4000000);
	while (m.slices < ZENPMU_PPB)
		zenpmu_slice_sums_merge(&m, &m);
	expect(llabs((s64)(zenpmu_slice_sums_variance(&m) -
			   ZENPMU_PPB / 4)) < 4);
}

int main(void)
{
	static const struct property properties[] = {
		{ "the variance is the textbook's", variance_is_the_textbooks },
		{ "one rate has no variance", one_rate_has_no_variance },
		{ "merging loses nothing", merging_loses_nothing },
		{ "too little to go by gives zero", too_little_gives_zero },
		{ "a billion slices keep their precision",
		  a_billion_slices_keep_their_precision },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
