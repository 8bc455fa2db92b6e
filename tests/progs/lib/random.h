/* SPDX-License-Identifier: GPL-2.0 */
/* Random choices that $ZENPMU_SEED repeats. The state is the calling thread's. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/* Starts the sequence that belongs to @stream and the seed, which it prints. */
void random_start(uint16_t stream);

uint64_t random_bits(void);
/* From 0 to @bound - 1. */
uint64_t random_below(uint64_t bound);
bool random_one_in(uint64_t tries);

#endif
