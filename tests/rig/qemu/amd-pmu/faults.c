// SPDX-License-Identifier: GPL-2.0
/* The faults that are drawn from the seed: SMIs, and a dirty start. */
#include "model.h"
#include "qemu/main-loop.h"
#include "hw/i386/apic_internal.h"

/* From 0 to @bound - 1. Each vCPU starts again when the seed changes. */
uint64_t pmu_random(struct amd_pmu *pmu, uint64_t bound)
{
	uint64_t seed = pmu_setting(MODEL_SEED), bits;

	if (seed != pmu->seed) {
		pmu->seed = seed;
		pmu->random[0] = env_cpu(pmu->env)->cpu_index;
		pmu->random[1] = seed;
		pmu->random[2] = seed >> 16;
	}
	bits = (uint64_t)nrand48(pmu->random) << 31;
	return (bits | nrand48(pmu->random)) % bound;
}

/* For a setting that means "once in so many times", or never if it is 0. */
bool pmu_chance(struct amd_pmu *pmu, enum model_setting one_in)
{
	uint64_t times = pmu_setting(one_in);

	return times && !pmu_random(pmu, times);
}

/* Firmware takes the machine away: time passes, and the counters run on. */
void pmu_take_smi(struct amd_pmu *pmu)
{
	uint64_t insns = pmu_random(pmu, pmu_setting(MODEL_SMI_LENGTH) + 1);
	CPUState *cs;

	CPU_FOREACH(cs)
		qatomic_add(&cpu_env(cs)->tsc_offset, insns);
	pmu_run_unseen(pmu, insns);
	qatomic_set(&pmu->tallies[MODEL_SMM], pmu->tallies[MODEL_SMM] + insns);
}

static uint64_t leftover_ctl(struct amd_pmu *pmu, unsigned int n)
{
	switch (pmu_random(pmu, 4)) {
	case 0:
		return 0;
	case 1:
		return n % 2 ? CTL_MERGE : CTL_MERGE & ~CTL_EN;
	default:
		return EVENT_CYCLES | CTL_USR | CTL_OS | CTL_EN |
		       pmu_random(pmu, 2) * CTL_INT;
	}
}

/* What firmware or a kernel before kexec may leave. Its PMIs are masked. */
void pmu_dirty(struct amd_pmu *pmu)
{
	APICCommonState *apic = APIC_COMMON(env_archcpu(pmu->env)->apic_state);
	uint64_t all = MAKE_64BIT_MASK(0, NR_COUNTERS);

	pmu_settle(pmu);
	pmu->global_ctl = pmu_setting(MODEL_PMU) != MODEL_PMU_V2 ||
			  pmu_random(pmu, 2) ? all : 0;
	pmu->global_status = pmu_random(pmu, all + 1);
	for (unsigned int n = 0; n < NR_COUNTERS; n++) {
		struct counter *counter = &pmu->counters[n];

		/* A driver cannot clean what CPUID does not tell it of. */
		if (n < pmu_nr_counters(pmu->env))
			counter->ctl = leftover_ctl(pmu, n);
		/* Some are about to wrap, but no PMI is on its way. */
		counter->value = pmu_random(pmu, COUNTER_MASK / 2);
		if (!(counter->ctl & CTL_INT) && pmu_random(pmu, 2))
			counter->value = COUNTER_MASK - pmu_random(pmu, 100000);
	}
	for (unsigned int n = 0; n < NR_COUNTERS; n++)
		pmu_reprogram(pmu, n);
	pmu_arm(pmu);

	BQL_LOCK_GUARD();
	apic->lvt[APIC_LVT_PERFORM] |= APIC_LVT_MASKED;
}
