// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "check.h"
#include "phases.h"
#include "sampler.h"
#include "work.h"

/* A phase is shorter than this, so an address rounds down to its start. */
#define PHASE_SIZE	256
#define __phase		__attribute__((__noipa__, __aligned__(PHASE_SIZE)))

static const unsigned int true_percent[PHASES] = { 20, 50, 30 };

static __phase void first_phase(uint64_t instructions)
{
	spin(instructions);
}

static __phase void second_phase(uint64_t instructions)
{
	spin(instructions);
}

static __phase void third_phase(uint64_t instructions)
{
	spin(instructions);
}

void (*const phases[PHASES])(uint64_t instructions) = {
	first_phase, second_phase, third_phase,
};

int phase_at(uint64_t ip)
{
	for (int i = 0; i < PHASES; i++)
		if (ip - (uintptr_t)phases[i] < PHASE_SIZE)
			return i;
	return -1;
}

void run_phases(uint64_t periods)
{
	for (int i = 0; i < PHASES; i++)
		phases[i](periods * usual_period() * true_percent[i] / 100);
}

uint64_t phases_error(const uint64_t *weight, const char *name)
{
	uint64_t total = 0, worst = 0;
	int64_t share[PHASES];

	for (int i = 0; i < PHASES; i++)
		total += weight[i];
	for (int i = 0; i < PHASES; i++) {
		share[i] = weight[i] * 10000 / (total ?: 1);
		worst = MAX(worst,
			    (uint64_t)llabs(share[i] - true_percent[i] * 100));
	}
	diag("%s: profile %.1f/%.1f/%.1f", name, share[0] / 100.0,
	     share[1] / 100.0, share[2] / 100.0);
	return worst;
}
