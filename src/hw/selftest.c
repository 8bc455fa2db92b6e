// SPDX-License-Identifier: GPL-2.0
/*
 * Many hypervisors offer a PMU that does not store, count or interrupt, and
 * its zeros would be believed. So the counters are tried before the first event:
 * each time, since a guest may have been migrated since the last.
 */
#include <linux/delay.h>
#include <asm/apic.h>
#include <asm/tsc.h>

#include <zenpmu/late.h>
#include <zenpmu/log.h>
#include <zenpmu/period.h>
#include <zenpmu/regs.h>
#include <zenpmu/selftest.h>

#define TEST_PATTERN	0x5a5a1234
#define TEST_PERIOD	1000
#define TEST_WAIT_MS	2
#define TEST_NMI_TRIES	3	/* Zen 1 can lose one (erratum 1023) */
#define TEST_CTL	(ZENPMU_EVENT_CYCLES | ZENPMU_CTL_OS | ZENPMU_CTL_EN)

/* Under claim_lock in claim.c. The test's NMI also clears @awaited_cpu. */
static const char *failure;
static bool can_interrupt;
static int awaited_cpu = -1;

static u64 zenpmu_selftest_read_by_msr(unsigned int idx)
{
	u64 value;

	return rdmsrq_safe(zenpmu_regs_ctr_msr(idx), &value) ? 0 :
		value & ZENPMU_COUNTER_MASK;
}

static bool zenpmu_selftest_have_counted(unsigned int nr)
{
	while (nr--) {
		if (zenpmu_selftest_read_by_msr(nr) == TEST_PATTERN)
			return false;
	}
	return true;
}

static bool zenpmu_selftest_has_interrupted(unsigned int nr)
{
	return READ_ONCE(awaited_cpu) < 0;
}

/* Runs the first @nr counters until @done, or for a while. */
static bool zenpmu_selftest_run_until(unsigned int nr, u64 ctl,
				      bool (*done)(unsigned int nr))
{
	unsigned long gates = zenpmu_regs_read_gates();
	u64 end = rdtsc() + (u64)TEST_WAIT_MS * tsc_khz;
	unsigned int idx;
	bool is_done;

	zenpmu_regs_write_gates(zenpmu_regs_all());
	for (idx = 0; idx < nr; idx++)
		zenpmu_regs_write_ctl(idx, ctl);
	while (!done(nr) && rdtsc() < end)
		udelay(1);
	/* Before any stops: that could free a host's counter for another. */
	is_done = done(nr);
	for (idx = 0; idx < nr; idx++)
		zenpmu_regs_write_ctl(idx, 0);
	zenpmu_regs_write_gates(gates);
	return is_done;
}

/*
 * KVM runs each of a guest's counters on one of the host's. If the host keeps
 * one, as its NMI watchdog does, each works alone but one of six stands still.
 * Returns how many count together, at most @nr.
 */
static unsigned int zenpmu_selftest_count_together(unsigned int nr)
{
	unsigned int idx;

	for (; nr; nr--) {
		for (idx = 0; idx < nr; idx++)
			zenpmu_regs_write_ctr(idx, TEST_PATTERN);
		if (zenpmu_selftest_run_until(nr, TEST_CTL,
					      zenpmu_selftest_have_counted))
			break;
	}
	return nr;
}

static bool zenpmu_selftest_stores_ctl(u64 ctl)
{
	bool stored = !zenpmu_regs_write_ctl(0, ctl) &&
		      zenpmu_regs_ctl_holds(0, ctl, 0);

	zenpmu_regs_write_ctl(0, 0);
	return stored;
}

/*
 * KVM drops these bits from what its guests write, and once faulted on them.
 * Xen sets GuestOnly in every value, for its own use, so each is tried alone.
 */
static bool zenpmu_selftest_stores_svm_bits(void)
{
	return zenpmu_selftest_stores_ctl(ZENPMU_CTL_HOST_ONLY) &&
	       zenpmu_selftest_stores_ctl(ZENPMU_CTL_GUEST_ONLY);
}

/* Of the first *@nr counters, so many are left in it as count together. */
static const char *zenpmu_selftest_try_counting(unsigned int *nr)
{
	lockdep_assert_preemption_disabled();
	/* Firmware or kexec may have left counter 1 merged. */
	if (zenpmu_regs_wipe() || zenpmu_regs_write_ctr(0, TEST_PATTERN) ||
	    zenpmu_regs_write_gates(zenpmu_regs_read_gates()))
		return "the registers fault when written";
	if (zenpmu_selftest_read_by_msr(0) != TEST_PATTERN)
		return "the registers do not store what is written";
	*nr = zenpmu_selftest_count_together(*nr);
	if (!*nr)
		return "the counters do not count";
	if ((zenpmu_regs_read_ctr(0) & ZENPMU_COUNTER_MASK) !=
	    zenpmu_selftest_read_by_msr(0))
		return "RDPMC faults, or disagrees with RDMSR";

	WRITE_ONCE(zenpmu_hw.lacks_svm_bits,
		   !zenpmu_selftest_stores_svm_bits());
	return NULL;
}

/*
 * With events open, the number of usable counters only falls. Other CPUs may
 * still run more, and so each tries as many as it has enabled.
 */
const char *zenpmu_selftest_counting(unsigned int in_use)
{
	unsigned int wanted = max(in_use, READ_ONCE(zenpmu_hw.nr_usable));
	unsigned int nr = wanted;
	const char *cause = zenpmu_selftest_try_counting(&nr);

	if (cause || nr == wanted)
		return cause;
	if (nr < READ_ONCE(zenpmu_hw.nr_usable))
		WRITE_ONCE(zenpmu_hw.nr_usable, nr);
	return "the hypervisor no longer runs all counters at once";
}

bool zenpmu_selftest_nmi(void)
{
	if (READ_ONCE(awaited_cpu) != smp_processor_id() ||
	    zenpmu_regs_read_ctr(0) > ZENPMU_MAX_PERIOD)
		return false;
	WRITE_ONCE(awaited_cpu, -1);
	return true;
}

static bool zenpmu_selftest_try_overflow(u64 period)
{
	unsigned long flags;
	bool heard;

	zenpmu_regs_write_ctr(0, -period & ZENPMU_COUNTER_MASK);
	WRITE_ONCE(awaited_cpu, smp_processor_id());
	heard = zenpmu_selftest_run_until(1, TEST_CTL | ZENPMU_CTL_INT,
					  zenpmu_selftest_has_interrupted);

	/*
	 * The NMI may still come. Tell late.c to expect it before we stop
	 * waiting for it: in the other order, it could arrive in between and be
	 * reported as unknown.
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
		heard = zenpmu_selftest_try_overflow(TEST_PERIOD);
	zenpmu_regs_check_route();
	return heard;
}

/*
 * Interrupts are tried only until one has come. Should they cease, the slow
 * check takes the samples.
 */
static void zenpmu_selftest_try_hardware(void)
{
	unsigned int nr = zenpmu_hw.nr_counters;

	preempt_disable();
	failure = zenpmu_selftest_try_counting(&nr);
	if (!failure && !can_interrupt)
		can_interrupt = zenpmu_selftest_try_interrupts();
	preempt_enable();

	if (failure || nr == zenpmu_hw.nr_usable)
		return;
	WRITE_ONCE(zenpmu_hw.nr_usable, nr);
	pr_notice_ratelimited("%u of the %u counters count at once, and are used; a hypervisor may keep some for its own NMI watchdog\n",
			      nr, zenpmu_hw.nr_counters);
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
	if (idle)
		zenpmu_selftest_try_hardware();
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
