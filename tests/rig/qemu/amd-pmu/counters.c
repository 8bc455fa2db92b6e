// SPDX-License-Identifier: GPL-2.0
/* Counting: which counters run, how far they have come, and their overflow. */
#include "model.h"
#include "qemu/host-utils.h"

/* Far enough to cost nothing, near enough for the arithmetic to fit. */
#define MAX_COUNTDOWN	BIT_ULL(40)

static bool is_enabled(const struct amd_pmu *pmu, unsigned int n)
{
	return (pmu->counters[n].ctl & CTL_EN) && (pmu->global_ctl & BIT(n));
}

static bool counts_in_mode(uint64_t ctl, unsigned int mode)
{
	uint64_t only = ctl & (CTL_HOST | CTL_GUEST);

	if (!(ctl & (mode & MODE_USER ? CTL_USR : CTL_OS)))
		return false;
	/* To the hypervisor that forces GuestOnly, all of this is the guest. */
	if (pmu_setting(MODEL_SVM_BITS) == MODEL_SVM_BITS_FORCED)
		return true;

	switch (mode & ~MODE_USER) {
	case MODE_HOST:
		return only != CTL_GUEST;
	case MODE_GUEST:
		return only != CTL_HOST;
	default:
		/* With EFER.SVME clear, either bit stops the counter. */
		return !only;
	}
}

static bool is_paired(const struct amd_pmu *pmu, unsigned int n)
{
	uint64_t odd_ctl = pmu->counters[n | 1].ctl;

	return n % 2 == 0 && (odd_ctl & CTL_EN) &&
	       ctl_event(odd_ctl) == EVENT_MERGE;
}

/* Call when a register that steers counter @n has changed. */
void pmu_reprogram(struct amd_pmu *pmu, unsigned int n)
{
	struct counter *counter = &pmu->counters[n];

	counter->paired = is_paired(pmu, n);
	counter->modes = 0;
	if (!is_enabled(pmu, n))
		return;

	counter->rate = pmu_event_rate(pmu->env, counter->ctl, counter->paired);
	for (unsigned int mode = 0; counter->rate && mode < NR_MODES; mode++)
		counter->modes |= counts_in_mode(counter->ctl, mode) << mode;
}

uint64_t pmu_read_counter(const struct amd_pmu *pmu, unsigned int n)
{
	const struct counter *counter = &pmu->counters[n];

	if (!counter->paired)
		return counter->value;
	return counter[0].value | counter[1].value << COUNTER_BITS;
}

/* The most events that counter @n can take without wrapping. */
static uint64_t headroom(const struct amd_pmu *pmu, unsigned int n)
{
	uint64_t top = pmu->counters[n].paired ? UINT64_MAX : COUNTER_MASK;

	return top - pmu_read_counter(pmu, n);
}

void pmu_overflow(struct amd_pmu *pmu, unsigned int n)
{
	bool blocked = pmu_setting(MODEL_STATUS_BLOCKS) &&
		       pmu_setting(MODEL_PMU) == MODEL_PMU_V2 &&
		       pmu->global_status & BIT(n);

	pmu->global_status |= BIT(n);
	if (!(pmu->counters[n].ctl & CTL_INT))
		return;
	pmu_tally(pmu, MODEL_OVERFLOWS);
	if (blocked)
		pmu_tally(pmu, MODEL_LOST);
	else
		pmu_send_interrupt(pmu, n);
}

/* KVM has a host's counter for each enabled one, until those run out. */
static bool is_backed(const struct amd_pmu *pmu, unsigned int n)
{
	unsigned int taken = pmu_setting(MODEL_HOST_KEEPS);

	if (!taken)
		return true;
	while (n--)
		taken += is_enabled(pmu, n);
	return taken < NR_COUNTERS;
}

static void advance(struct amd_pmu *pmu, unsigned int n, uint64_t events)
{
	struct counter *counter = &pmu->counters[n];
	uint64_t sum = pmu_read_counter(pmu, n) + events;
	bool wraps = events > headroom(pmu, n);

	if (pmu_setting(MODEL_DEAD) == MODEL_DEAD_FROZEN || !is_backed(pmu, n))
		return;

	counter[0].value = sum & COUNTER_MASK;
	if (counter->paired)
		counter[1].value = sum >> COUNTER_BITS;
	if (wraps)
		pmu_overflow(pmu, n);
}

/*
 * Rounding the clock and not the interval loses no fractions, however often the
 * guest looks, and makes two counters of one event agree.
 */
static uint64_t events_between(uint64_t from, uint64_t to, uint32_t rate)
{
	return muldiv64(to, rate, MODEL_RATE_UNIT) -
	       muldiv64(from, rate, MODEL_RATE_UNIT);
}

void pmu_settle(struct amd_pmu *pmu)
{
	for (unsigned int mode = 0; mode < NR_MODES; mode++) {
		uint64_t to = pmu->env->amd_pmu_retired[mode];
		uint64_t from = pmu->settled[mode];

		for (unsigned int n = 0; from != to && n < NR_COUNTERS; n++) {
			const struct counter *counter = &pmu->counters[n];

			if (counter->modes & BIT(mode))
				advance(pmu, n,
					events_between(from, to,
						       counter->rate));
		}
		pmu->settled[mode] = to;
	}
	pmu_deliver_interrupts(pmu);
}

/* Early rather than late: each mode's rounding may bring one event forward. */
static uint64_t until_overflow(const struct amd_pmu *pmu, unsigned int n)
{
	uint64_t events = MIN(headroom(pmu, n), MAX_COUNTDOWN);

	if (events <= NR_MODES)
		return 1;
	return muldiv64(events - NR_MODES, MODEL_RATE_UNIT,
			pmu->counters[n].rate);
}

void pmu_arm(struct amd_pmu *pmu)
{
	uint64_t insns = MIN(pmu_until_interrupt(pmu), ibs_until_due(pmu));

	for (unsigned int n = 0; n < NR_COUNTERS; n++) {
		if (pmu->counters[n].modes && (pmu->counters[n].ctl & CTL_INT))
			insns = MIN(insns, until_overflow(pmu, n));
	}
	pmu->env->amd_pmu_countdown = MAX(1, MIN(insns, MAX_COUNTDOWN));
}

/* Instructions that are on no clock, and that every running counter sees. */
void pmu_run_unseen(struct amd_pmu *pmu, uint64_t insns)
{
	for (unsigned int n = 0; n < NR_COUNTERS; n++) {
		const struct counter *counter = &pmu->counters[n];

		if (counter->modes)
			advance(pmu, n, events_between(0, insns, counter->rate));
	}
}

void pmu_jump(struct amd_pmu *pmu, uint64_t events)
{
	pmu_settle(pmu);
	for (unsigned int n = 0; n < NR_COUNTERS; n++) {
		if (pmu->counters[n].modes)
			advance(pmu, n, events);
	}
	pmu_deliver_interrupts(pmu);
	pmu_arm(pmu);
}

/* Let cycles pass in which nothing retires. */
void pmu_stall(struct amd_pmu *pmu, uint64_t cycles)
{
	unsigned int mode = mode_of(pmu->env->hflags);

	for (unsigned int n = 0; cycles && n < NR_COUNTERS; n++) {
		const struct counter *counter = &pmu->counters[n];

		if ((counter->modes & BIT(mode)) &&
		    ctl_event(counter->ctl) == EVENT_CYCLES)
			advance(pmu, n, cycles);
	}
}
