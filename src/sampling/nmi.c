// SPDX-License-Identifier: GPL-2.0
/* The NMI handlers. They take no lock and allocate nothing. */
#include <asm/nmi.h>
#include <asm/tsc.h>

#include <zenpmu/late.h>
#include <zenpmu/nmi.h>
#include <zenpmu/sampler.h>
#include <zenpmu/throttle.h>

/*
 * The armed counters that may have overflowed. One or two are simply read. With
 * three or more, it is cheaper to read the global status register first.
 */
static unsigned long zenpmu_nmi_candidates(unsigned long armed)
{
	unsigned long beyond_two = armed & (armed - 1);

	beyond_two &= beyond_two - 1;
	return beyond_two ? armed & zenpmu_regs_read_overflows() : armed;
}

static int zenpmu_nmi_overflow(unsigned int type, struct pt_regs *regs)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	unsigned long todo = READ_ONCE(cpu->armed);
	unsigned int served = 0;
	u64 start;

	if (!todo)
		return NMI_DONE;

	start = rdtsc();
	for (todo = zenpmu_nmi_candidates(todo); todo; todo &= todo - 1)
		served += zenpmu_sampler_serve(cpu,
					       cpu->slot[__ffs(todo)]->sampler,
					       regs, start);
	if (!served)
		return NMI_DONE;

	/* Each overflow may have raised an NMI, which will find nothing to do. */
	if (unlikely(served > 1))
		zenpmu_late_expect(served - 1);
	zenpmu_regs_end_nmi();
	zenpmu_throttle_charge(start);
	return NMI_HANDLED;
}

/*
 * Claims an NMI whose overflow has been served already. The kernel calls
 * NMI_UNKNOWN handlers only after every other source has declined the NMI, so
 * this cannot take one that belongs to IBS or a watchdog.
 */
static int zenpmu_nmi_late(unsigned int type, struct pt_regs *regs)
{
	if (!zenpmu_late_claim())
		return NMI_DONE;
	zenpmu_regs_end_nmi();
	return NMI_HANDLED;
}

int zenpmu_nmi_init(void)
{
	int err;

	/* First in line, because hpwdt's handler panics on an unknown NMI. */
	err = register_nmi_handler(NMI_UNKNOWN, zenpmu_nmi_late, NMI_FLAG_FIRST,
				   "zenpmu");
	if (err)
		return err;
	err = register_nmi_handler(NMI_LOCAL, zenpmu_nmi_overflow, 0, "zenpmu");
	if (err)
		unregister_nmi_handler(NMI_UNKNOWN, "zenpmu");
	return err;
}

void zenpmu_nmi_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, "zenpmu");
	zenpmu_late_wait();
	unregister_nmi_handler(NMI_UNKNOWN, "zenpmu");
}
