/* SPDX-License-Identifier: GPL-2.0 */
/* Seeded properties, reported as KTAP. $ZENPMU_SEED repeats or varies a run. */
#ifndef UNIT_PROPERTY_H
#define UNIT_PROPERTY_H

#include <linux/types.h>
#include <stdio.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))

/* Fails the running property, and shows the first thing that went wrong. */
#define expect(condition) note_outcome(condition, #condition, __LINE__)

struct property {
	const char *name;
	void (*run)(void);
};

static bool property_failed;

static inline bool note_outcome(bool holds, const char *condition, int line)
{
	if (!holds && !property_failed)
		printf("# line %d: %s\n", line, condition);
	property_failed |= !holds;
	return holds;
}

static inline u64 any_u64(void)
{
	u64 high = (u32)mrand48();

	return high << 32 | (u32)mrand48();
}

static inline u64 any_below(u64 limit)
{
	return any_u64() % limit;
}

/* Up to @bits wide. Small numbers and those next to a power of two abound. */
static inline u64 any_magnitude(unsigned int bits)
{
	u64 mask = ~0ULL >> (63 - any_below(bits));

	return (any_below(3) ? any_u64() : any_below(4) - 2) & mask;
}

static inline int run_properties(const struct property *properties,
				 size_t count)
{
	long seed = atol(getenv("ZENPMU_SEED") ?: "1");
	bool failed = false;

	setlinebuf(stdout);
	printf("KTAP version 1\n1..%zu\n# seed %ld\n", count, seed);
	for (size_t i = 0; i < count; i++) {
		srand48(seed);
		property_failed = false;
		properties[i].run();
		printf("%sok %zu %s\n", property_failed ? "not " : "", i + 1,
		       properties[i].name);
		failed |= property_failed;
	}
	return failed;
}

#endif
