// SPDX-License-Identifier: GPL-2.0
/*
 * Many hypervisors offer a PMU that does not store, count or interrupt, and
 * its zeros would be believed. So counter 0 is tried before the first event:
 * each time, since a guest may have been migrated since the last.
 */
#include <linux/delay.h>
#include <asm/apic.h>
#include <asm/nmi.h>

#include <zenpmu/late.h>
#include <zenpmu/log.h>
#include <zenpmu/period.h>
#include <zenpmu/regs.h>
#include <zenpmu/selftest.h>

#define TEST_PATTERN	0x5a5a1234
#define TEST_PERIOD	1000
#define TEST_WAIT_US	2000
#define TEST_NMI_TRIES	3	/* Zen 1 can lose one (erratum 1023) */
#define TEST_CTL	(ZENPMU_EVENT_CYCLES | ZENPMU_CTL_OS | ZENPMU_CTL_EN)

/* Under claim_lock in claim.c. The test's NMI also clears @awaited_cpu. */
static const char *failure;
static bool can_interrupt;
static int awaited_cpu = -1;

static u64 zenpmu_selftest_read_by_msr(void)
{
	u64 value;

	return rdmsrq_safe(zenpmu_regs_ctr_msr(0), &value) ? 0 :
		value & ZENPMU_COUNTER_MASK;
}

static bool zenpmu_selftest_has_counted(void)
{
	return zenpmu_selftest_read_by_msr() != TEST_PATTERN;
}

static bool zenpmu_selftest_has_interrupted(void)
{
	return READ_ONCE(awaited_cpu) < 0;
}

/* Runs counter 0 until @done, or for a while. */
static bool zenpmu_selftest_run_until(u64 ctl, bool (*done)(void))
{
	unsigned long gates = zenpmu_regs_read_gates();
	unsigned int us;

	zenpmu_regs_write_gates(zenpmu_regs_all());
	zenpmu_regs_write_ctl(0, ctl);
	for (us = 0; us < TEST_WAIT_US && !done(); us++)
		udelay(1);
	zenpmu_regs_write_ctl(0, 0);
	zenpmu_regs_write_gates(gates);
	return done();
}

/* KVM drops these bits from what its guests write, and once faulted on them. */
static bool zenpmu_selftest_stores_svm_bits(void)
{
	bool stored = !zenpmu_regs_write_ctl(0, ZENPMU_CTL_SVM_BITS) &&
		      zenpmu_regs_ctl_holds(0, ZENPMU_CTL_SVM_BITS);

	zenpmu_regs_write_ctl(0, 0);
	return stored;
}

const char *zenpmu_selftest_counting(void)
{
	lockdep_assert_preemption_disabled();
	/* Firmware or kexec may have left counter 1 merged. */
	if (zenpmu_regs_wipe() || zenpmu_regs_write_ctr(0, TEST_PATTERN) ||
	    zenpmu_regs_write_gates(zenpmu_regs_read_gates()))
		return "the registers fault when written";
	if (zenpmu_selftest_read_by_msr() != TEST_PATTERN)
		return "the registers do not store what is written";
	if (!zenpmu_selftest_run_until(TEST_CTL, zenpmu_selftest_has_counted))
		return "the counters do not count";
	if ((zenpmu_regs_read_ctr(0) & ZENPMU_COUNTER_MASK) !=
	    zenpmu_selftest_read_by_msr())
		return "RDPMC faults, or disagrees with RDMSR";

	WRITE_ONCE(zenpmu_hw.lacks_svm_bits,
		   !zenpmu_selftest_stores_svm_bits());
	return NULL;
}

static int zenpmu_selftest_nmi(unsigned int type, struct pt_regs *regs)
{
	if (READ_ONCE(awaited_cpu) != smp_processor_id() ||
	    zenpmu_regs_read_ctr(0) > ZENPMU_MAX_PERIOD)
		return NMI_DONE;
	WRITE_ONCE(awaited_cpu, -1);
	return NMI_HANDLED;
}

static bool zenpmu_selftest_try_overflow(void)
{
	unsigned long flags;
	bool heard;

	zenpmu_regs_write_ctr(0, -TEST_PERIOD & ZENPMU_COUNTER_MASK);
	WRITE_ONCE(awaited_cpu, smp_processor_id());
	heard = zenpmu_selftest_run_until(TEST_CTL | ZENPMU_CTL_INT,
					  zenpmu_selftest_has_interrupted);

	/*
	 * The NMI may still come. Tell late.c to expect it before our handler
	 * stops waiting for it: in the other order, it could arrive in between
	 * and be reported as unknown.
	 */
	local_irq_save(flags);
	if (!heard)
		zenpmu_late_expect(1);
	local_irq_restore(flags);
	WRITE_ONCE(awaited_cpu, -1);
	zenpmu_regs_clear_overflows(BIT(0));
	return heard;
}

static bool zenpmu_selftest_try_interrupts(void)
{
	bool heard = false;
	unsigned int try;

	if (!boot_cpu_has(X86_FEATURE_APIC))
		return false;

	zenpmu_regs_route_nmi();
	for (try = 0; try < TEST_NMI_TRIES && !heard; try++)
		heard = zenpmu_selftest_try_overflow();
	zenpmu_regs_check_route();
	return heard;
}

static void zenpmu_selftest_try_this_cpu(bool listening)
{
	preempt_disable();
	failure = zenpmu_selftest_counting();
	if (!failure && listening)
		can_interrupt = zenpmu_selftest_try_interrupts();
	preempt_enable();
}

/*
 * Interrupts are tried only until one has come, since removing the handler
 * takes a grace period. Should they cease, the slow check takes the samples.
 */
static int zenpmu_selftest_try_hardware(void)
{
	bool listening = !can_interrupt;
	int err = 0;

	if (listening)
		err = register_nmi_handler(NMI_LOCAL, zenpmu_selftest_nmi, 0,
					   "zenpmu-selftest");
	if (err)
		return err;
	zenpmu_selftest_try_this_cpu(listening);
	if (listening)
		unregister_nmi_handler(NMI_LOCAL, "zenpmu-selftest");
	return 0;
}

static int zenpmu_selftest_refuse(int err, const char *reason)
{
	if (zenpmu_log_is_due())
		pr_err("the PMU is refused: %s; in a guest, enable the virtual PMU\n",
		       reason);
	return err;
}

int zenpmu_selftest(bool idle, u64 ctl)
{
	int err = idle ? zenpmu_selftest_try_hardware() : 0;

	if (err)
		return err;
	if (failure)
		return zenpmu_selftest_refuse(-ENODEV, failure);
	if (ctl & ZENPMU_CTL_INT && !can_interrupt)
		return zenpmu_selftest_refuse(-EOPNOTSUPP,
					      "it never interrupts, so it cannot sample");
	/*
	 * Without the SVM bits a :G event would count the host, so it is
	 * refused. :H is let through, since perf asks for it by default.
	 */
	if (ctl & ZENPMU_CTL_GUEST_ONLY && READ_ONCE(zenpmu_hw.lacks_svm_bits)) {
		if (zenpmu_log_is_due())
			pr_notice(":G is refused: this PMU cannot tell guests from their host\n");
		return -EOPNOTSUPP;
	}
	return 0;
}
