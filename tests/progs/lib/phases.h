/* SPDX-License-Identifier: GPL-2.0 */
/* A workload whose samples tell by their address which part they are of. */
#ifndef TESTS_PHASES_H
#define TESTS_PHASES_H

#include <stdint.h>

#define PHASES 3

/* Functions that retire a number of instructions, and which one has @ip. */
extern void (*const phases[PHASES])(uint64_t instructions);
int phase_at(uint64_t ip);
/* The job whose true profile is 20%, 50% and 30%, one phase after another. */
void run_phases(uint64_t periods);
/* The worst phase's distance from its true share, in hundredths of a point. */
uint64_t phases_error(const uint64_t *weight, const char *name);

#endif
