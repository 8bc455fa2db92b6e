// SPDX-License-Identifier: GPL-2.0
/*
 * An overflow's way to the local APIC, on which it can be late or get lost.
 * Unless stop_cancels is set, it arrives even if its counter has been stopped.
 */
#include "model.h"
#include "qemu/main-loop.h"
#include "qemu/timer.h"
#include "hw/i386/apic.h"

#define HALT_POLL_NS	1000000

/* The BQL guards the settings that are used up, which all vCPUs share. */
static bool is_lost(struct amd_pmu *pmu)
{
	uint64_t every = pmu_setting(MODEL_LOSE_EVERY);
	static uint64_t since_loss;

	if (pmu_setting(MODEL_DEAD) == MODEL_DEAD_SILENT ||
	    pmu_chance(pmu, MODEL_LOSE_ONE_IN))
		return true;
	if (pmu_setting(MODEL_LOSE_NEXT)) {
		qatomic_dec(&pmu_settings[MODEL_LOSE_NEXT]);
		return true;
	}
	since_loss = every ? (since_loss + 1) % every : 0;
	return every && !since_loss;
}

void pmu_send_interrupt(struct amd_pmu *pmu, unsigned int n)
{
	unsigned int most = pmu_setting(MODEL_COALESCE) ? 1 : MAX_IN_FLIGHT;
	uint64_t delay;

	BQL_LOCK_GUARD();
	if (is_lost(pmu) || pmu->in_flight >= most) {
		pmu_tally(pmu, MODEL_LOST);
		return;
	}
	delay = qatomic_xchg(&pmu_settings[MODEL_DELAY_NEXT], 0) +
		pmu_setting(MODEL_SKID) +
		pmu_random(pmu, pmu_setting(MODEL_SKID_JITTER) + 1);
	pmu->flights[pmu->in_flight++] =
		(struct flight){ pmu_clock(pmu) + delay, delay, n };
	/* In the past: the clock cannot be read in the middle of a block. */
	if (delay && !pmu->polling) {
		pmu->polling = true;
		timer_mod(pmu->halt_timer, 0);
	}
}

static void remove_flight(struct amd_pmu *pmu, unsigned int i)
{
	pmu->flights[i] = pmu->flights[--pmu->in_flight];
}

void pmu_cancel_interrupts(struct amd_pmu *pmu, unsigned int n)
{
	for (unsigned int i = pmu->in_flight; i--;) {
		if (pmu->flights[i].counter != n)
			continue;
		remove_flight(pmu, i);
		pmu_tally(pmu, MODEL_LOST);
	}
}

/* They all arrive at the next pmu_deliver_interrupts(). */
void pmu_hasten_interrupts(struct amd_pmu *pmu)
{
	for (unsigned int i = 0; i < pmu->in_flight; i++)
		pmu->flights[i].due = 0;
}

static void deliver(struct amd_pmu *pmu)
{
	DeviceState *apic = env_archcpu(pmu->env)->apic_state;
	bool delivered;

	BQL_LOCK_GUARD();
	delivered = apic_deliver_pmi(apic, pmu_setting(MODEL_MASK_LVTPC));
	pmu_tally(pmu, delivered ? MODEL_PMIS : MODEL_LOST);
	if (delivered)
		lbr_freeze(pmu);
}

void pmu_deliver_interrupts(struct amd_pmu *pmu)
{
	for (unsigned int i = pmu->in_flight; i--;) {
		if (pmu->flights[i].due > pmu_clock(pmu))
			continue;
		remove_flight(pmu, i);
		deliver(pmu);
	}
}

/*
 * A halted vCPU retires nothing, but its interrupts do not wait for that: they
 * arrive once their delay has passed in time, at a nanosecond an instruction.
 */
static void poll_for_halt(CPUState *cs, run_on_cpu_data unused)
{
	struct amd_pmu *pmu = pmu_of(cs);

	for (unsigned int i = 0; i < pmu->in_flight; i++) {
		struct flight *flight = &pmu->flights[i];

		if (flight->time_left <= 0 && cs->halted)
			flight->due = 0;
		flight->time_left -= HALT_POLL_NS;
	}
	pmu_deliver_interrupts(pmu);
	pmu->polling = pmu->in_flight;
	if (pmu->polling)
		timer_mod(pmu->halt_timer,
			  qemu_clock_get_ns(QEMU_CLOCK_VIRTUAL) + HALT_POLL_NS);
}

static void halt_timer_expires(void *cs)
{
	async_run_on_cpu(cs, poll_for_halt, RUN_ON_CPU_NULL);
}

void pmu_init_interrupts(struct amd_pmu *pmu)
{
	pmu->halt_timer = timer_new_ns(QEMU_CLOCK_VIRTUAL, halt_timer_expires,
				       env_cpu(pmu->env));
}

/* Instructions until the next interrupt is due. */
uint64_t pmu_until_interrupt(const struct amd_pmu *pmu)
{
	uint64_t due = UINT64_MAX;

	for (unsigned int i = 0; i < pmu->in_flight; i++)
		due = MIN(due, pmu->flights[i].due);
	return due - MIN(due, pmu_clock(pmu));
}

void amd_pmu_nmi_taken(CPUState *cs)
{
	pmu_tally(pmu_of(cs), MODEL_NMIS);
}
