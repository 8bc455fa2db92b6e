// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "check.h"
#include "random.h"

static __thread unsigned short state[3];

static uint32_t random_seed(void)
{
	uint32_t seed = strtoul(getenv("ZENPMU_SEED") ?: "1", NULL, 10);
	static bool printed;

	if (!printed)
		diag("seed %u", seed);
	printed = true;
	return seed;
}

void random_start(uint16_t stream)
{
	uint32_t seed = random_seed();

	/* The generator's low bits reach all of the others. */
	state[0] = stream;
	state[1] = seed;
	state[2] = seed >> 16;
	random_bits();
}

uint64_t random_bits(void)
{
	uint64_t high = (uint32_t)jrand48(state);

	return high << 32 | (uint32_t)jrand48(state);
}

/* By the high bits, which are the generator's best. */
uint64_t random_below(uint64_t bound)
{
	return (__uint128_t)random_bits() * bound >> 64;
}

bool random_one_in(uint64_t tries)
{
	return !random_below(tries);
}
