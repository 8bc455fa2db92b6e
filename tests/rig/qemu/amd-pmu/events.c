// SPDX-License-Identifier: GPL-2.0
/*
 * How often each event happens. The rates are invented: they differ from each
 * other, so that a wrong encoding shows, and they give believable ratios.
 * docs/rig-model.md lists them.
 */
#include "model.h"

#define CYCLES_RATE	800000
#define EVENT_FLOPS	0x003
#define FLOPS_PEAK	32
#define UNPAIRED_LIMIT	15

/* As a unit mask: any that has no row of its own. It multiplies the rate. */
#define ANY		0x100

struct event {
	uint16_t code;
	uint16_t umask;
	uint32_t rate;		/* per MODEL_RATE_UNIT instructions */
	uint8_t first_zen;	/* 0: all */
};

/* The first row that matches applies. */
static const struct event events[] = {
	{ 0x076, 0x00, CYCLES_RATE },
	{ 0x0c0, 0x00, 1000000 },	/* instructions */
	{ 0x0c2, 0x00, 200000 },	/* branches */
	{ 0x0c3, 0x00, 4000 },		/* ... mispredicted */
	{ 0x060, 0xff, 50000 },		/* L2 requests */
	{ 0x064, 0x09, 5000 },		/* L2 misses */
	{ 0x0a9, 0x00, 80000, 2 },	/* front end stalled */
	{ 0x087, 0x02, 88000 },		/* ... on Zen 1 */
	{ 0x087, 0x01, 260000 },	/* back end stalled, on Zen 1 */
	{ 0x120, 0x01, 750000, 4 },	/* reference cycles */

	/* Top-down: slots are cycles times 6 on Zen 4, and times 8 later. */
	{ 0x0c1, 0x00, 1200000 },	/* ops retired */
	{ 0x0aa, 0x07, 1440000, 4 },	/* ops dispatched */
	{ 0x0aa, 0x03, 1260000 },
	{ 0x1a0, 0x01, 1408000, 5 },	/* empty slots: front end */
	{ 0x1a0, 0x01, 960000, 4 },
	{ 0x1a0, 0x1e, 3072000, 5 },	/* ... back end */
	{ 0x1a0, 0x1e, 1920000, 4 },
	{ 0x1a0, 0x60, 480000, 4 },	/* ... the other thread */
	{ 0x096, 0x00, 1000, 4 },	/* pipeline restarts */
	{ 0x09f, 0x01, 1250, 5 },
	{ 0x0d6, 0x02, 320000, 4 },	/* the oldest op is incomplete */
	{ 0x0d6, 0xa2, 192000, 4 },	/* ... and is a load */
	{ 0x1c2, 0x00, 60000 },		/* microcoded ops */

	{ 0x003, ANY, 16000 },		/* FLOPs */
	{ 0x008, ANY, 2003, 4 },	/* FP ops by width */
	{ 0x0d3, 0x00, 21000 },		/* divider busy */
	{ 0x0d4, 0x00, 1500 },		/* divides */

	{ 0x0c4, 0x00, 120000 },	/* taken branches */
	{ 0x0c5, 0x00, 2600 },		/* ... mispredicted */
	{ 0x0c6, 0x00, 70 },		/* far transfers */
	{ 0x0c8, 0x00, 18000 },		/* returns */
	{ 0x0c9, 0x00, 90 },		/* ... mispredicted */
	{ 0x0ca, 0x00, 650 },		/* indirect, mispredicted */
	{ 0x0d1, 0x00, 150000 },	/* conditional branches */
	{ 0x091, 0x00, 1700 },		/* decoder redirects */

	{ 0x029, 0x01, 280000 },	/* loads */
	{ 0x029, 0x02, 110000 },	/* stores */
	{ 0x029, 0x04, 10000 },		/* load-stores */
	{ 0x029, 0x07, 400000 },
	{ 0x040, 0x00, 410000 },	/* L1D accesses */
	{ 0x035, 0x00, 33000 },		/* store forwards */
	{ 0x025, 0x01, 3 },		/* bus locks */
	{ 0x047, 0x00, 850 },		/* misaligned accesses */
	{ 0x047, ANY, 307 },
	{ 0x041, ANY, 311 },		/* miss buffer allocations */
	{ 0x043, ANY, 67, 2 },		/* L1D fills: demand */
	{ 0x044, ANY, 101, 3 },		/* ... any */
	{ 0x05a, ANY, 31 },		/* ... hardware prefetch */
	{ 0x045, 0xf0, 600 },		/* DTLB page walks */
	{ 0x045, ANY, 13 },		/* L1 DTLB misses */
	{ 0x078, ANY, 1 },		/* TLB flushes */

	{ 0x060, ANY, 149 },		/* L2 requests, by kind */
	{ 0x064, ANY, 181 },		/* L2 hits and misses, by kind */
	{ 0x070, ANY, 23 },		/* L2 prefetches: L2 hits */
	{ 0x071, ANY, 11 },		/* ... L3 hits */
	{ 0x072, ANY, 7 },		/* ... misses */
	{ 0x165, ANY, 29, 5 },		/* L2 fills */

	{ 0x080, 0x00, 130000 },	/* L1I fetches */
	{ 0x081, 0x00, 2200 },		/* ... misses */
	{ 0x082, 0x00, 1900 },		/* L1I fills from L2 */
	{ 0x083, 0x00, 300 },		/* ... from beyond */
	{ 0x084, 0x00, 2100 },		/* ITLB misses that hit L2 */
	{ 0x085, ANY, 2 },		/* ITLB page walks */
	{ 0x18e, 0x18, 2300, 3 },	/* L1I misses */
	{ 0x18e, ANY, 4001, 3 },
	{ 0x28f, 0x04, 9000, 3 },	/* op cache misses */
	{ 0x28f, ANY, 25013, 3 },

	{ 0x02b, 0x00, 5, 2 },		/* SMIs */
	{ 0x02c, 0x00, 9, 2 },		/* interrupts */
};

/* Hygon's family 18h counts as Zen 1. */
static unsigned int zen_generation(const CPUX86State *env)
{
	uint32_t id = env->cpuid_version;
	unsigned int family = extract32(id, 8, 4) + extract32(id, 20, 8);
	unsigned int model = extract32(id, 4, 4) | extract32(id, 16, 4) << 4;

	if (family >= 0x1a)
		return 5;
	if (family == 0x19)
		return model >> 4 == 1 || model >= 0x60 ? 4 : 3;
	if (family == 0x17)
		return model < 0x30 || model >> 4 == 5 ? 1 : 2;
	return 1;
}

/* The retire events, which errata 990, 1291 and 1292 make count too much. */
static uint32_t with_overcount(uint64_t ctl, uint32_t rate)
{
	if ((ctl_event(ctl) & 0xf0) != 0xc0)
		return rate;
	return rate + rate * pmu_setting(MODEL_OVERCOUNT) / 1000;
}

static uint32_t plain_rate(unsigned int zen, uint64_t ctl)
{
	unsigned int umask = extract64(ctl, 8, 8);

	for (size_t i = 0; i < ARRAY_SIZE(events); i++) {
		const struct event *event = &events[i];

		if (event->code != ctl_event(ctl) || zen < event->first_zen)
			continue;
		if (event->umask == umask)
			return event->rate;
		if (event->umask == ANY)
			return event->rate * umask;
	}
	return 0;
}

/* The most that the event happens in one cycle. */
static unsigned int peak_of(unsigned int zen, uint64_t ctl, uint32_t rate)
{
	if (ctl_event(ctl) == EVENT_FLOPS)
		return FLOPS_PEAK;
	if (rate <= CYCLES_RATE)
		return 1;
	return zen >= 5 ? 8 : 6;
}

/*
 * CMASK, edge and the limit of an unpaired counter act on single cycles. For
 * them, half of an event's occurrences come in bursts that fill a cycle to its
 * peak, the rest are spread evenly over the other cycles, and no cycle depends
 * on the one before.
 */
uint32_t pmu_event_rate(const CPUX86State *env, uint64_t ctl, bool paired)
{
	unsigned int cmask = extract64(ctl, 24, 8);
	unsigned int zen = zen_generation(env);
	uint32_t rate = with_overcount(ctl, plain_rate(zen, ctl));
	unsigned int peak = peak_of(zen, ctl, rate);
	double half = rate / 2.0 / CYCLES_RATE;
	double bursts = half / peak;
	double share;

	if (!rate)
		return 0;
	if (!cmask && !(ctl & CTL_EDGE)) {
		if (paired || peak <= UNPAIRED_LIMIT)
			return rate;
		return (half + bursts * UNPAIRED_LIMIT) * CYCLES_RATE + 0.5;
	}

	/* The share of cycles in which the count reaches the threshold. */
	share = half / (1 - bursts) - (MAX(cmask, 1) - 1);
	share = (1 - bursts) * CLAMP(share, 0, 1);
	if (cmask <= peak)
		share += bursts;

	if (cmask && (ctl & CTL_INV))
		share = 1 - share;
	if (ctl & CTL_EDGE)
		share *= 1 - share;
	return share * CYCLES_RATE + 0.5;
}
