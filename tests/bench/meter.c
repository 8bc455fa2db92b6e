// SPDX-License-Identifier: GPL-2.0
/* What a work costs with events open, beyond what it costs with none. */
#include "measure.h"

static struct meter baseline[MAX_ROUNDS];

static struct meter read_meter(void)
{
	struct meter now = {};

	for (int i = 0; model_present() && i < MODEL_NR_TALLIES; i++)
		now.tally[i] = model_tally(i, MODEL_THIS_CPU);
	now.ns = now_ns();
	return now;
}

struct meter meter_work(void (*load)(void))
{
	struct meter before, cost;

	rendezvous();
	before = read_meter();
	load();
	cost = read_meter();
	rendezvous();

	cost.ns -= before.ns;
	for (int i = 0; i < MODEL_NR_TALLIES; i++)
		cost.tally[i] -= before.tally[i];
	return cost;
}

void meter_baseline(void (*load)(void))
{
	/* The first time takes the page faults. */
	load();
	for (unsigned int round = 0; round < job.rounds; round++)
		baseline[round] = meter_work(load);
}

void meter_report(const struct meter *cost, unsigned int round, double units)
{
	const struct meter *base = &baseline[round];
	double extra[MODEL_NR_TALLIES];

	report({ "ns", (int64_t)(cost->ns - base->ns) / units });
	if (!model_present())
		return;

	for (int i = 0; i < MODEL_NR_TALLIES; i++)
		extra[i] = (int64_t)(cost->tally[i] - base->tally[i]) / units;
	report({ "accesses", extra[MODEL_RDMSR] + extra[MODEL_WRMSR] +
			     extra[MODEL_RDPMC] },
	       { "writes", extra[MODEL_WRMSR] },
	       { "lvtpc", extra[MODEL_LVTPC] },
	       { "instructions", extra[MODEL_KERNEL] });
}
