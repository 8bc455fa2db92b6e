// SPDX-License-Identifier: GPL-2.0
/*
 * An overflow's way to the local APIC, on which it can be late or get lost.
 * Nothing calls it back: it arrives even if its counter has been stopped.
 */
#include "model.h"
#include "qemu/main-loop.h"
#include "hw/i386/apic.h"

static uint64_t now(const struct amd_pmu *pmu)
{
	uint64_t insns = 0;

	for (unsigned int mode = 0; mode < NR_MODES; mode++)
		insns += pmu->env->amd_pmu_retired[mode];
	return insns;
}

/* The BQL guards the settings that are used up, which all vCPUs share. */
static bool is_lost(void)
{
	uint64_t every = pmu_setting(MODEL_LOSE_EVERY);
	static uint64_t since_loss;

	if (pmu_setting(MODEL_DEAD) == MODEL_DEAD_SILENT)
		return true;
	if (pmu_setting(MODEL_LOSE_NEXT)) {
		qatomic_dec(&pmu_settings[MODEL_LOSE_NEXT]);
		return true;
	}
	since_loss = every ? (since_loss + 1) % every : 0;
	return every && !since_loss;
}

void pmu_send_interrupt(struct amd_pmu *pmu)
{
	uint64_t delay;

	BQL_LOCK_GUARD();
	if (is_lost() || pmu->in_flight == MAX_IN_FLIGHT) {
		pmu_tally(pmu, MODEL_LOST);
		return;
	}
	delay = qatomic_xchg(&pmu_settings[MODEL_DELAY_NEXT], 0);
	pmu->due[pmu->in_flight++] = now(pmu) + pmu_setting(MODEL_SKID) + delay;
}

static void deliver(struct amd_pmu *pmu)
{
	DeviceState *apic = env_archcpu(pmu->env)->apic_state;
	bool delivered;

	BQL_LOCK_GUARD();
	delivered = apic_deliver_pmi(apic, pmu_setting(MODEL_MASK_LVTPC));
	pmu_tally(pmu, delivered ? MODEL_PMIS : MODEL_LOST);
}

void pmu_deliver_interrupts(struct amd_pmu *pmu)
{
	for (unsigned int i = pmu->in_flight; i--;) {
		if (pmu->due[i] > now(pmu))
			continue;
		pmu->due[i] = pmu->due[--pmu->in_flight];
		deliver(pmu);
	}
}

/* Instructions until the next interrupt is due. */
uint64_t pmu_until_interrupt(const struct amd_pmu *pmu)
{
	uint64_t due = UINT64_MAX;

	for (unsigned int i = 0; i < pmu->in_flight; i++)
		due = MIN(due, pmu->due[i]);
	return due - MIN(due, now(pmu));
}

void amd_pmu_nmi_taken(CPUState *cs)
{
	pmu_tally(pmu_of(cs), MODEL_NMIS);
}
