// SPDX-License-Identifier: GPL-2.0
/* The NMI handler. It takes no lock and allocates nothing. */
#include <asm/nmi.h>
#include <asm/tsc.h>

#include <zenpmu/late.h>
#include <zenpmu/nmi.h>
#include <zenpmu/nmi_cost.h>
#include <zenpmu/sampler.h>
#include <zenpmu/selftest.h>
#include <zenpmu/throttle.h>

static DEFINE_PER_CPU(unsigned int, zenpmu_perf_irqs_seen);

/*
 * Whether IBS has served this NMI, which then must not be taken for a late one
 * of ours: the real one would be left without a claim. The kernel does not tell
 * a handler what the others answered. But IBS counts its NMIs for
 * /proc/interrupts, and its handler is ahead of ours on the list.
 */
static __always_inline bool zenpmu_nmi_has_owner(void)
{
	unsigned int irqs = __this_cpu_read(ZENPMU_PERF_IRQS);

	if (likely(irqs == __this_cpu_read(zenpmu_perf_irqs_seen)))
		return false;
	__this_cpu_write(zenpmu_perf_irqs_seen, irqs);
	return true;
}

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

/*
 * An NMI with nothing to serve may be the self-test's, or one whose overflow has
 * been served already. Those have to be claimed here: if no handler on this
 * list does, the kernel calls every NMI_UNKNOWN handler, and some of them panic.
 * A claim takes nothing from IBS or the watchdog, whose handlers run regardless.
 */
static noinline int zenpmu_nmi_claim_empty(bool has_owner)
{
	if (zenpmu_selftest_nmi())
		return NMI_HANDLED;
	if (has_owner || !zenpmu_late_claim())
		return NMI_DONE;
	zenpmu_regs_end_nmi();
	return NMI_HANDLED;
}

static int zenpmu_nmi_overflow(unsigned int type, struct pt_regs *regs)
{
	struct zenpmu_cpu *cpu = this_cpu_ptr(&zenpmu_cpus);
	unsigned long todo = READ_ONCE(cpu->armed);
	bool has_owner = zenpmu_nmi_has_owner();
	unsigned int served = 0, early;
	u64 start;

	zenpmu_nmi_cost_count();
	if (!todo)
		return zenpmu_nmi_claim_empty(has_owner);

	start = rdtsc();
	for (todo = zenpmu_nmi_candidates(todo); todo; todo &= todo - 1)
		served += zenpmu_sampler_serve(cpu,
					       cpu->slot[__ffs(todo)]->sampler,
					       regs, start);
	if (!served)
		return zenpmu_nmi_claim_empty(has_owner);

	/*
	 * Each overflow may have raised an NMI, which will find nothing to do.
	 * This one stands for one of them, unless another source raised it.
	 */
	early = served - !has_owner;
	if (unlikely(early))
		zenpmu_late_expect(early);
	zenpmu_regs_end_nmi();
	zenpmu_throttle_charge(start);
	return NMI_HANDLED;
}

int zenpmu_nmi_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		per_cpu(zenpmu_perf_irqs_seen, cpu) =
			per_cpu(ZENPMU_PERF_IRQS, cpu);
	zenpmu_nmi_cost_init();
	return register_nmi_handler(NMI_LOCAL, zenpmu_nmi_overflow, 0, "zenpmu");
}

void zenpmu_nmi_exit(void)
{
	zenpmu_nmi_cost_exit();
	zenpmu_late_wait();
	unregister_nmi_handler(NMI_LOCAL, "zenpmu");
}
