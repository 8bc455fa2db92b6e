/* SPDX-License-Identifier: GPL-2.0 */
/* What an NMI costs outside our handler, in TSC ticks. */
#ifndef ZENPMU_NMI_COST_H
#define ZENPMU_NMI_COST_H

#include <linux/irq_work.h>
#include <linux/percpu.h>

struct zenpmu_nmi_cost {
	u64 outside;		/* as last measured */
	unsigned int nmis;	/* of any source */
	long until_check;	/* overflow NMIs; below 0 while the check waits */
	u64 checked_at;
	struct irq_work check;
};

DECLARE_PER_CPU(struct zenpmu_nmi_cost, zenpmu_nmi_costs);

/* In every NMI. */
static __always_inline void zenpmu_nmi_cost_count(void)
{
	__this_cpu_inc(zenpmu_nmi_costs.nmis);
}

u64 zenpmu_nmi_cost_while_due(u64 gap);

/* In every NMI that served an overflow, @gap after the one before. */
static __always_inline u64 zenpmu_nmi_cost(u64 gap)
{
	if (unlikely(__this_cpu_dec_return(zenpmu_nmi_costs.until_check) <= 0))
		return zenpmu_nmi_cost_while_due(gap);
	return __this_cpu_read(zenpmu_nmi_costs.outside);
}

void zenpmu_nmi_cost_init(void);
/* Once no sampler is left, and while the handler still claims late NMIs. */
void zenpmu_nmi_cost_exit(void);

#endif
