// SPDX-License-Identifier: GPL-2.0
/*
 * Our handler can time itself, but not the NMI's entry and exit, the other
 * handlers or a hypervisor's work. That is 1 us on bare metal, and can be many
 * times more. If it is longer than a sampler's period, each NMI is followed by
 * the next at once, and the CPU runs nothing else: no task, and no tick.
 *
 * So after each batch of NMIs the handler queues an irq_work. If NMIs are
 * frequent, that times one more, which it sends to its own CPU. And if it does
 * not get to run, the CPU is making no progress, and all the time between two
 * NMIs is taken for their cost.
 */
#include <asm/tsc.h>

#include <zenpmu/late.h>
#include <zenpmu/nmi_cost.h>
#include <zenpmu/regs.h>

#define BATCH		512
/* So many NMIs may pass the irq_work, where interrupts are off for a moment. */
#define PATIENCE	16
/* We assume about 1 us at least, and do not measure while 16 would be harmless. */
#define LEAST_COST	(tsc_khz >> 10)
#define SUSPECTED_COST	(tsc_khz >> 6)
/* NMIs are frequent if they may be taking an eighth of the CPU. */
#define FREQUENT	8
/* Of two timings the shorter counts: an SMI or the host may hold one up. */
#define TIMINGS		2

DEFINE_PER_CPU(struct zenpmu_nmi_cost, zenpmu_nmi_costs);

/* Overflows go on meanwhile, so the time is shared among all NMIs that came. */
static u64 zenpmu_nmi_cost_time_one(struct zenpmu_nmi_cost *cost)
{
	unsigned int before, nmis;
	u64 start, elapsed;

	/* The handler claims it like any NMI that finds nothing to serve. */
	zenpmu_late_expect(1);
	before = READ_ONCE(cost->nmis);
	start = rdtsc_ordered();
	zenpmu_regs_raise_nmi();
	while (READ_ONCE(cost->nmis) == before && rdtsc() - start < tsc_khz)
		cpu_relax();
	elapsed = rdtsc_ordered() - start;
	nmis = READ_ONCE(cost->nmis) - before;
	return nmis ? elapsed / nmis : cost->outside;
}

static void zenpmu_nmi_cost_check(struct irq_work *work)
{
	struct zenpmu_nmi_cost *cost = container_of(work, typeof(*cost), check);
	u64 suspected = max_t(u64, cost->outside, SUSPECTED_COST);
	u64 shortest = U64_MAX;
	unsigned int i;

	if (rdtsc() - cost->checked_at < BATCH * FREQUENT * suspected ||
	    READ_ONCE(cost->until_check) < -PATIENCE) {
		for (i = 0; i < TIMINGS; i++)
			shortest = min(shortest, zenpmu_nmi_cost_time_one(cost));
		/* A margin, for the NMIs of these timings and for bursts. */
		shortest += shortest / 16;
		WRITE_ONCE(cost->outside, max_t(u64, shortest, LEAST_COST));
	}
	cost->checked_at = rdtsc();
	/* Last: until then, the NMI can tell that we are not getting through. */
	WRITE_ONCE(cost->until_check, BATCH);
}

u64 zenpmu_nmi_cost_while_due(u64 gap)
{
	struct zenpmu_nmi_cost *cost = this_cpu_ptr(&zenpmu_nmi_costs);

	if (!cost->until_check)
		irq_work_queue(&cost->check);
	return cost->until_check < -PATIENCE ? gap : cost->outside;
}

void zenpmu_nmi_cost_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct zenpmu_nmi_cost *cost = per_cpu_ptr(&zenpmu_nmi_costs, cpu);

		cost->outside = LEAST_COST;
		cost->until_check = BATCH;
		cost->check = IRQ_WORK_INIT_HARD(zenpmu_nmi_cost_check);
	}
}

void zenpmu_nmi_cost_exit(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		irq_work_sync(&per_cpu(zenpmu_nmi_costs, cpu).check);
}
