// SPDX-License-Identifier: GPL-2.0
#include <err.h>

#include "model.h"

/* Returns EAX, and replaces @value with the result. */
static uint32_t try_request(uint32_t request, uint64_t *value)
{
	uint32_t eax = MODEL_LEAF, ebx = *value, edx = *value >> 32;

	asm volatile("cpuid"
		     : "+a"(eax), "+b"(ebx), "+c"(request), "+d"(edx)
		     :
		     : "memory");
	*value = (uint64_t)edx << 32 | ebx;
	return eax;
}

static uint64_t request(enum model_op op, unsigned int item, unsigned int cpu,
			uint64_t value)
{
	uint32_t answer = try_request(MODEL_REQUEST(op, item, cpu), &value);

	if (answer == MODEL_REFUSED)
		errx(1, "the PMU model has no such vCPU, item or value");
	if (answer != MODEL_DONE)
		errx(1, "no PMU model here: this needs scripts/run");
	return value;
}

bool model_present(void)
{
	uint64_t value = 0;

	return try_request(MODEL_REQUEST(MODEL_OP_GET, MODEL_PMU, 0), &value) ==
	       MODEL_DONE;
}

uint64_t model_tally(enum model_tally tally, unsigned int cpu)
{
	return request(MODEL_OP_TALLY, tally, cpu, 0);
}

uint64_t model_get(enum model_setting setting)
{
	return request(MODEL_OP_GET, setting, 0, 0);
}

void model_set(enum model_setting setting, uint64_t value)
{
	request(MODEL_OP_SET, setting, 0, value);
}

uint64_t model_events(uint64_t config, uint64_t instructions)
{
	unsigned __int128 rate = request(MODEL_OP_RATE, 0, 0, config);

	return rate * instructions / MODEL_RATE_UNIT;
}

void model_jump(uint64_t events, unsigned int cpu)
{
	request(MODEL_OP_JUMP, 0, cpu, events);
}

void model_foreign_nmi(unsigned int cpu)
{
	request(MODEL_OP_NMI, 0, cpu, 0);
}

void model_dirty(unsigned int cpu)
{
	request(MODEL_OP_DIRTY, 0, cpu, 0);
}
