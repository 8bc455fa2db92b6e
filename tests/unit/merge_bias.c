// SPDX-License-Identifier: GPL-2.0
/*
 * Merging favours no time, rhythm, weight or size of sample, and no event.
 * This takes ten million samples, so it leaves ASan to merge_rules.c.
 *
 * cflags: -O2 -fno-sanitize=address
 */
#include <math.h>

#include "merging.h"

#define PAGES		16
#define OVERFLOWS	20000
/* What the stall is merged down to: a small ring's worth. */
#define SURVIVORS	400
#define STALLS		60

struct overflow {
	u64 weight;
	u32 words;
	bool label;	/* it belongs to the share that is measured */
};

/* Says what overflow number @n is. */
typedef struct overflow workload_fn(u64 n);

static struct overflow early_fifth(u64 n)
{
	return (struct overflow) { 1000, 5, n < OVERFLOWS / 5 };
}

static struct overflow late_fifth(u64 n)
{
	return early_fifth(OVERFLOWS - 1 - n);
}

static struct overflow every_second(u64 n)
{
	return (struct overflow) { 1000, 5, n % 2 };
}

static struct overflow every_eighth(u64 n)
{
	return (struct overflow) { 1000, 5, n % 8 == 0 };
}

static struct overflow deep_chains(u64 n)
{
	bool deep = n % 10 < 3;

	return (struct overflow) { 1000, deep ? 40 : 2, deep };
}

/* Frequency mode: the period follows the phase's rate of events. */
static struct overflow long_periods(u64 n)
{
	bool fast = n / 1000 % 2;

	return (struct overflow) { fast ? 4000 : 1000, 5, fast };
}

/* The same, with phases shorter than the gaps that merging leaves. */
static struct overflow short_phases(u64 n)
{
	return long_periods(n * 200);
}

/* As after an idle spell, when the period starts again from a small one. */
static struct overflow light_among_heavy(u64 n)
{
	bool light = n % 2;

	return (struct overflow) { light ? 1000 : 30000, 5, light };
}

enum spots { ONE_SPOT, SPOT_BY_LABEL, ANY_SPOT };

/* Returns the label's true weight. It rides in task_hash, which merging ignores. */
static double stall(workload_fn *workload, enum spots spots)
{
	double labelled = 0;

	reset_merging(1);
	for (u64 n = 0; n < OVERFLOWS; n++) {
		struct overflow overflow = workload(n);

		push((struct zenpmu_entry){
			.key = keys,
			.weight = overflow.weight,
			.payload_bytes = overflow.words * sizeof(u64),
			.task_hash = overflow.label,
			.spot = spots == ANY_SPOT ? any_u64() : spots && overflow.label,
		});
		labelled += overflow.label * overflow.weight;
		make_room(PAGES);
	}
	merge_down(&queue.nr_entries, SURVIVORS);
	expect(queue.nr_entries <= SURVIVORS);
	return labelled;
}

/* In points, with its sign. */
static double error_after_stall(workload_fn *workload, enum spots spots)
{
	double total = 0, error = -stall(workload, spots);

	for (struct zenpmu_entry *entry = oldest(); entry; entry = entry_after(entry)) {
		total += entry->weight;
		error += entry->task_hash * entry->weight;
	}
	return 100 * error / total;
}

/*
 * The mean error has to be within five standard errors of zero, give or take
 * the one sample that straddles a change of phase. Returns the RMS error.
 */
static double expect_centred(const double *errors, int count)
{
	double sum = 0, squares = 0, mean, deviation;

	for (int i = 0; i < count; i++) {
		sum += errors[i];
		squares += errors[i] * errors[i];
	}
	mean = sum / count;
	deviation = sqrt(fmax(0, squares / count - mean * mean));
	printf("# error %+.2f points, deviation %.2f\n", mean, deviation);
	expect(fabs(mean) < 100.0 / SURVIVORS + 5 * deviation / sqrt(count));
	return sqrt(squares / count);
}

static double expect_no_bias(workload_fn *workload, enum spots spots)
{
	double errors[STALLS];

	for (int i = 0; i < STALLS; i++)
		errors[i] = error_after_stall(workload, spots);
	return expect_centred(errors, STALLS);
}

static void no_bias_in_time(void)
{
	expect(expect_no_bias(early_fifth, ONE_SPOT) < 0.5);
	expect(expect_no_bias(late_fifth, ONE_SPOT) < 0.5);
}

static void no_bias_in_rhythm(void)
{
	expect_no_bias(every_second, ONE_SPOT);
	expect_no_bias(every_eighth, ONE_SPOT);
}

static void no_bias_in_size(void)
{
	expect_no_bias(deep_chains, ONE_SPOT);
}

static void no_bias_in_weight(void)
{
	expect_no_bias(long_periods, ONE_SPOT);
	expect_no_bias(short_phases, ONE_SPOT);
}

static void spots_cut_the_noise(void)
{
	double with_spots = expect_no_bias(every_second, SPOT_BY_LABEL);

	expect(with_spots < expect_no_bias(every_second, ONE_SPOT));
	expect(with_spots < 2);
}

/* A spot is a hash, so unrelated samples share it. */
static void shared_spots(void)
{
	expect_no_bias(light_among_heavy, ANY_SPOT);
}

static void coverage_is_even(void)
{
	for (int i = 0; i < STALLS; i++) {
		stall(every_second, ONE_SPOT);
		for (struct zenpmu_entry *entry = oldest(); entry; entry = entry_after(entry))
			expect(entry->weight <= 4 * 1000 * OVERFLOWS / SURVIVORS);
	}
}

enum thread_kind { BUSIEST, BUSY, IDLE, NR_KINDS };

/*
 * Of 1,000 threads, @busy take turns at random, and half of those are three
 * times as busy as the rest. Each of the others has one sample.
 */
static void stall_of_threads(unsigned int busy, double overflows[NR_KINDS])
{
	const unsigned int idle = MAX_EVENTS - busy, stride = OVERFLOWS / idle;

	reset_merging(MAX_EVENTS);
	for (unsigned int n = 0; n < OVERFLOWS; n++) {
		enum thread_kind kind = any_below(4) ? BUSIEST : BUSY;
		unsigned int thread = kind * busy / 2 + any_below(busy / 2);

		if (n % stride == 0 && n / stride < idle) {
			kind = IDLE;
			thread = busy + n / stride;
		}
		/* The busy ones are scattered over the ids. */
		push((struct zenpmu_entry){
			.key = &keys[thread * 377 % MAX_EVENTS],
			.weight = 1, .task_hash = kind, .spot = thread,
		});
		overflows[kind]++;
	}
}

/* Gives the error of each kind's share, in points. */
static void merge_threads(unsigned int busy, unsigned long survivors,
			  double errors[NR_KINDS])
{
	double truth[NR_KINDS] = {}, weight[NR_KINDS] = {}, samples[NR_KINDS] = {};

	stall_of_threads(busy, truth);
	merge_down(&queue.nr_entries, survivors);
	expect(queue.nr_entries == survivors);
	for (struct zenpmu_entry *entry = oldest(); entry; entry = entry_after(entry)) {
		weight[entry->task_hash] += entry->weight;
		samples[entry->task_hash]++;
	}
	for (int kind = 0; kind < NR_KINDS; kind++) {
		errors[kind] = 100 * (weight[kind] - truth[kind]) / OVERFLOWS;
		/* Idle threads may keep a third of the samples, but no more. */
		expect(kind == IDLE || samples[kind] / survivors > 0.6 * truth[kind] / OVERFLOWS);
	}
}

static void expect_shares(unsigned int busy)
{
	double errors[NR_KINDS], busiest[STALLS], idle[STALLS];

	/* With room for each thread, no weight changes hands. */
	merge_threads(busy, 3 * MAX_EVENTS, errors);
	expect(!errors[BUSIEST] && !errors[BUSY] && !errors[IDLE]);

	for (int i = 0; i < STALLS; i++) {
		merge_threads(busy, SURVIVORS, errors);
		busiest[i] = errors[BUSIEST];
		idle[i] = errors[IDLE];
	}
	/* 400 samples that were drawn at random would be off by 2.2 and 1. */
	expect(expect_centred(busiest, STALLS) < 3);
	expect(expect_centred(idle, STALLS) < 2);
}

static void two_busy_threads(void)
{
	expect_shares(2);
}

static void many_busy_threads(void)
{
	expect_shares(200);
}

int main(void)
{
	static const struct property properties[] = {
		{ "a stall's start and end keep their shares", no_bias_in_time },
		{ "so do the beats of a rhythm", no_bias_in_rhythm },
		{ "so do large samples among small ones", no_bias_in_size },
		{ "so do heavy samples among light ones", no_bias_in_weight },
		{ "spots make the shares more exact", spots_cut_the_noise },
		{ "shared spots do not favour light samples", shared_spots },
		{ "no sample stands for over four times its part of the stall",
		  coverage_is_even },
		{ "2 busy threads of 1,000 keep their shares and samples",
		  two_busy_threads },
		{ "so do 200", many_busy_threads },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
