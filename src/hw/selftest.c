// SPDX-License-Identifier: GPL-2.0
/*
 * Many hypervisors offer a PMU that does not store, count or interrupt, and
 * its zeros would be believed. So counter 0 is tried before the first event.
 */
#include <linux/delay.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include <zenpmu/detect.h>
#include <zenpmu/log.h>
#include <zenpmu/period.h>
#include <zenpmu/regs.h>

#define TEST_PATTERN	0x5a5a1234
#define TEST_PERIOD	1000
#define TEST_WAIT_US	2000
#define TEST_NMI_TRIES	3	/* Zen 1 can lose one (erratum 1023) */
#define TEST_CTL	(ZENPMU_EVENT_CYCLES | ZENPMU_CTL_OS | ZENPMU_CTL_EN)

enum verdict {
	UNTRIED,
	FAULTS,
	NEVER_STORES,
	NEVER_COUNTS,
	RDPMC_FAULTS,
	RDPMC_DIFFERS,
	NEVER_INTERRUPTS,
	SOUND,
};

static const char * const reasons[] = {
	[FAULTS] = "its registers fault when written",
	[NEVER_STORES] = "its registers do not store what is written",
	[NEVER_COUNTS] = "it does not count",
	[RDPMC_FAULTS] = "RDPMC faults",
	[RDPMC_DIFFERS] = "RDPMC disagrees with RDMSR",
	[NEVER_INTERRUPTS] = "it never interrupts, so it cannot sample",
};

/* The caller's lock covers these. */
static enum verdict verdict;
static int awaited_cpu = -1;

static bool rdpmc_safe(unsigned int idx, u64 *value)
{
	u32 low = 0, high = 0;
	int done = 0;

	asm volatile("1: rdpmc\n"
		     "   movl $1, %2\n"
		     "2:\n"
		     _ASM_EXTABLE(1b, 2b)
		     : "+a" (low), "+d" (high), "+r" (done) : "c" (idx));
	*value = (u64)high << 32 | low;
	return done;
}

static u64 read_by_msr(void)
{
	u64 value;

	rdmsrq(zenpmu_regs_ctr_msr(0), value);
	return value & ZENPMU_COUNTER_MASK;
}

static bool has_counted(void)
{
	return read_by_msr() != TEST_PATTERN;
}

static bool has_interrupted(void)
{
	return READ_ONCE(awaited_cpu) < 0;
}

/* Runs counter 0 until @done, or for a while. */
static bool run_until(u64 ctl, bool (*done)(void))
{
	unsigned int us;

	zenpmu_regs_write_ctl(0, ctl);
	for (us = 0; us < TEST_WAIT_US && !done(); us++)
		udelay(1);
	zenpmu_regs_write_ctl(0, 0);
	return done();
}

static int selftest_nmi(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(awaited_cpu) != smp_processor_id() ||
	    zenpmu_regs_read_ctr(0) > ZENPMU_MAX_PERIOD)
		return NMI_DONE;
	WRITE_ONCE(awaited_cpu, -1);
	return NMI_HANDLED;
}

static bool interrupts(void)
{
	bool heard = false;
	unsigned int try;

	if (!boot_cpu_has(X86_FEATURE_APIC))
		return false;

	zenpmu_regs_route_nmi();
	for (try = 0; try < TEST_NMI_TRIES && !heard; try++) {
		zenpmu_regs_clear_overflows(BIT(0));
		zenpmu_regs_write_ctr(0, -TEST_PERIOD & ZENPMU_COUNTER_MASK);
		WRITE_ONCE(awaited_cpu, smp_processor_id());
		heard = run_until(TEST_CTL | ZENPMU_CTL_INT, has_interrupted);
	}
	WRITE_ONCE(awaited_cpu, -1);
	zenpmu_regs_clear_overflows(BIT(0));
	zenpmu_regs_check_route();
	return heard;
}

static enum verdict try_running(void)
{
	u64 value;

	if (!run_until(TEST_CTL, has_counted))
		return NEVER_COUNTS;
	if (!rdpmc_safe(0, &value))
		return RDPMC_FAULTS;
	if ((value & ZENPMU_COUNTER_MASK) != read_by_msr())
		return RDPMC_DIFFERS;
	return interrupts() ? SOUND : NEVER_INTERRUPTS;
}

static enum verdict try_this_cpu(void)
{
	unsigned long gates;
	enum verdict result;
	unsigned int idx;

	/* All of them: firmware or kexec may have left counter 1 merged. */
	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		if (wrmsrq_safe(zenpmu_regs_ctl_msr(idx), 0))
			return FAULTS;
	}
	if (wrmsrq_safe(zenpmu_regs_ctr_msr(0), TEST_PATTERN))
		return FAULTS;
	if (read_by_msr() != TEST_PATTERN)
		return NEVER_STORES;

	gates = zenpmu_regs_read_gates();
	zenpmu_regs_write_gates(zenpmu_regs_all());
	result = try_running();
	zenpmu_regs_write_gates(gates);
	zenpmu_regs_write_ctr(0, 0);
	return result;
}

int zenpmu_selftest(bool idle, bool sampling)
{
	int err;

	/* A failure is tried again: a hypervisor may only have been busy. */
	if (idle && verdict != SOUND) {
		err = register_nmi_handler(NMI_LOCAL, selftest_nmi, 0,
					   "zenpmu-selftest");
		if (err)
			return err;
		preempt_disable();
		verdict = try_this_cpu();
		preempt_enable();
		unregister_nmi_handler(NMI_LOCAL, "zenpmu-selftest");
	}

	if (verdict == SOUND || (verdict == NEVER_INTERRUPTS && !sampling))
		return 0;
	if (zenpmu_log_is_due())
		pr_err("the PMU is refused: %s; in a guest, enable the virtual PMU\n",
		       reasons[verdict]);
	return verdict == NEVER_INTERRUPTS ? -EOPNOTSUPP : -ENODEV;
}
