// SPDX-License-Identifier: GPL-2.0
/* A timeline against the plain list of its times. */
#include <zenpmu/timeline.h>

#include "property.h"

#define TRIALS		5000
#define MAX_TIMES	100

static void has_just_the_buckets_of_its_times(void)
{
	for (int trial = 0; trial < TRIALS; trial++) {
		unsigned int count = 1 + any_below(MAX_TIMES), bits = 1 + any_below(63);
		u64 times[MAX_TIMES], base = any_magnitude(63), expected = 0;
		struct zenpmu_timeline line = {};

		for (unsigned int i = 0; i < count; i++) {
			times[i] = base + any_magnitude(bits);
			line = zenpmu_timeline_with(line, times[i]);
		}
		for (unsigned int i = 0; i < count; i++) {
			u64 bucket = (times[i] >> line.shift) - line.first;

			if (expect(bucket < ZENPMU_TIMELINE_BUCKETS))
				expected |= 1ULL << bucket;
		}
		expect(line.bits == expected);
		/* No wider than it must be. */
		expect(line.bits & 1);
		expect(line.shift == ZENPMU_TIMELINE_MIN_SHIFT || line.bits >> 32);
	}
}

static void a_span_has_no_hole(void)
{
	for (int trial = 0; trial < TRIALS; trial++) {
		u64 other = any_magnitude(62), from = any_magnitude(62);
		u64 to = from + any_magnitude(1 + any_below(62));
		struct zenpmu_timeline line = {};

		line = zenpmu_timeline_with(line, other);
		line = zenpmu_timeline_with_span(line, from, to);
		for (int i = 0; i < ZENPMU_TIMELINE_BUCKETS; i++) {
			u64 bucket = line.first + i;
			bool is_marked = bucket == other >> line.shift ||
					 (bucket >= from >> line.shift &&
					  bucket <= to >> line.shift);

			expect((line.bits >> i & 1) == is_marked);
		}
	}
}

static bool has_time(struct zenpmu_timeline line, u64 time)
{
	return line.bits >> ((time >> line.shift) - line.first) & 1;
}

/* The sanitizers look for a shift that is too far. */
static void a_torn_line_does_no_harm(void)
{
	for (int trial = 0; trial < 100 * TRIALS; trial++) {
		struct zenpmu_timeline line = {
			any_magnitude(63), any_magnitude(64), any_below(70)
		};
		u64 time = any_magnitude(64);

		expect(has_time(zenpmu_timeline_with(line, time), time));
		expect(has_time(zenpmu_timeline_with_span(line, time - time / 4, time), time));
	}
}

int main(void)
{
	static const struct property properties[] = {
		{ "it has just the buckets of its times", has_just_the_buckets_of_its_times },
		{ "a span has no hole", a_span_has_no_hole },
		{ "a torn line does no harm", a_torn_line_does_no_harm },
	};

	return run_properties(properties, ARRAY_SIZE(properties));
}
