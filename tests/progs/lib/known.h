/* SPDX-License-Identifier: GPL-2.0 */
/* Code whose every load and branch is known, for IBS and branch stacks. */
#ifndef TESTS_KNOWN_H
#define TESTS_KNOWN_H

#include <stdint.h>

/* One turn of a loop takes so many instructions on average, and loads one line. */
#define KNOWN_TURN	12.25
#define KNOWN_LOADS	8
#define KNOWN_LOAD_SIZE	4	/* of each of those instructions */

extern uint64_t first_array[KNOWN_LOADS], second_array[KNOWN_LOADS];

/*
 * Each is a loop that begins with its loads, one for each word of its array.
 * Of its two branches, one skips an instruction in three turns of four, and the
 * other goes back. So they are taken three to four.
 */
void known_first(const uint64_t *array, uint64_t turns);
void known_second(const uint64_t *array, uint64_t turns);

/* From the start of either: its two branches, and its return. */
#define KNOWN_SKIP	(KNOWN_LOADS * KNOWN_LOAD_SIZE + 4)
#define KNOWN_BACK	(KNOWN_SKIP + 6)
#define KNOWN_RETURN	(KNOWN_BACK + 2)

#endif
