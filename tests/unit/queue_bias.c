// SPDX-License-Identifier: GPL-2.0
/* Thinning and merging favour no time, rhythm, weight or size of sample. */
#include <math.h>

#include "oracle.h"

#define CAPACITY	8192
#define OVERFLOWS	20000
/* What the stall is merged down to: a small ring's worth. */
#define SURVIVORS	400
#define STALLS		60

/* Says what overflow number @n is. Label 1 marks the share that is measured. */
typedef struct overflow workload_fn(u64 n);

static struct overflow early_fifth(u64 n)
{
	return (struct overflow) { 1000, 5, .label = n < OVERFLOWS / 5 };
}

static struct overflow late_fifth(u64 n)
{
	return early_fifth(OVERFLOWS - 1 - n);
}

static struct overflow every_second(u64 n)
{
	return (struct overflow) { 1000, 5, .label = n % 2 };
}

static struct overflow every_eighth(u64 n)
{
	return (struct overflow) { 1000, 5, .label = n % 8 == 0 };
}

static struct overflow deep_chains(u64 n)
{
	bool deep = n % 10 < 3;

	return (struct overflow) { 1000, deep ? MAX_PAYLOAD : 2, .label = deep };
}

/* Frequency mode: the period follows the phase's rate of events. */
static struct overflow long_periods(u64 n)
{
	bool fast = n / 1000 % 2;

	return (struct overflow) { fast ? 4000 : 1000, 5, .label = fast };
}

/* The same, with phases shorter than the gaps that thinning leaves. */
static struct overflow short_phases(u64 n)
{
	return long_periods(n * 200);
}

static void stall(workload_fn *workload, bool keyed)
{
	reset_queue(CAPACITY, true);
	for (u64 n = 0; n < OVERFLOWS; n++) {
		struct overflow overflow = workload(n);

		overflow.key = keyed ? overflow.label : 0;
		expect(produce(overflow));
		for (int i = 0; i < 64 && zenpmu_queue_is_crowded(&queue); i++)
			zenpmu_queue_merge(&queue, true);
	}
	while (has_entries(SURVIVORS + 1))
		zenpmu_queue_merge(&queue, false);
}

/* In points, with its sign. */
static double error_after_stall(workload_fn *workload, bool keyed)
{
	double total = 0, error = 0;

	stall(workload, keyed);
	for (u64 n = 0; n < nr_accepted; n++) {
		total += accepted[n].weight;
		error -= accepted[n].label * accepted[n].weight;
	}
	while (has_entries(1)) {
		struct overflow overflow = consume();

		error += overflow.label * overflow.weight;
	}
	return 100 * error / total;
}

/*
 * The mean error has to be within five standard errors of zero, give or take
 * the one sample that straddles a change of phase. Returns the RMS error.
 */
static double expect_no_bias(workload_fn *workload, bool keyed)
{
	double sum = 0, squares = 0, mean, deviation;

	for (int i = 0; i < STALLS; i++) {
		double error = error_after_stall(workload, keyed);

		sum += error;
		squares += error * error;
	}
	mean = sum / STALLS;
	deviation = sqrt(fmax(0, squares / STALLS - mean * mean));
	printf("# error %+.2f points, deviation %.2f\n", mean, deviation);
	expect(fabs(mean) < 100.0 / SURVIVORS + 5 * deviation / sqrt(STALLS));
	return sqrt(squares / STALLS);
}

static void no_bias_in_time(void)
{
	expect(expect_no_bias(early_fifth, false) < 0.5);
	expect(expect_no_bias(late_fifth, false) < 0.5);
}

static void no_bias_in_rhythm(void)
{
	expect_no_bias(every_second, false);
	expect_no_bias(every_eighth, false);
}

static void no_bias_in_size(void)
{
	expect_no_bias(deep_chains, false);
}

static void no_bias_in_weight(void)
{
	expect_no_bias(long_periods, false);
	expect_no_bias(short_phases, false);
}

static void keys_cut_the_noise(void)
{
	double keyed = expect_no_bias(every_second, true);

	expect(keyed < expect_no_bias(every_second, false));
	expect(keyed < 2);
}

static void coverage_is_even(void)
{
	for (int i = 0; i < STALLS; i++) {
		stall(every_second, false);
		while (has_entries(1))
			expect(consume().weight <=
			       4 * 1000 * OVERFLOWS / SURVIVORS);
	}
}

int main(void)
{
	static const struct property properties[] = {
		{ "a stall's start and end keep their shares", no_bias_in_time },
		{ "so do the beats of a rhythm", no_bias_in_rhythm },
		{ "so do large samples among small ones", no_bias_in_size },
		{ "so do heavy samples among light ones", no_bias_in_weight },
		{ "keys make the shares more exact", keys_cut_the_noise },
		{ "no sample stands for over four times its part of the stall",
		  coverage_is_even },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
