// SPDX-License-Identifier: GPL-2.0
/* Register access. */
#include <asm/apic.h>

#include <zenpmu/regs.h>

struct zenpmu_hw zenpmu_hw __read_mostly;

void zenpmu_regs_write_ctr(unsigned int idx, u64 raw)
{
	wrmsrq(zenpmu_regs_ctr_msr(idx), raw);
}

void zenpmu_regs_write_ctl(unsigned int idx, u64 ctl)
{
	wrmsrq(zenpmu_regs_ctl_msr(idx), ctl);
}

bool zenpmu_regs_ctl_holds(unsigned int idx, u64 ctl)
{
	u64 found;

	rdmsrq(zenpmu_regs_ctl_msr(idx), found);
	/* KVM strips these bits from what its guests write. */
	return !((found ^ ctl) & ~ZENPMU_CTL_SVM_BITS);
}

static unsigned long read_global(u32 msr)
{
	u64 value = U64_MAX;

	if (zenpmu_hw.has_globals)
		rdmsrq(msr, value);
	/* Early Zen 4 microcode sets reserved bits. */
	return value & zenpmu_regs_all();
}

unsigned long zenpmu_regs_read_gates(void)
{
	return read_global(MSR_AMD64_PERF_CNTR_GLOBAL_CTL);
}

void zenpmu_regs_write_gates(unsigned long counters)
{
	if (zenpmu_hw.has_globals)
		wrmsrq(MSR_AMD64_PERF_CNTR_GLOBAL_CTL, counters);
}

unsigned long zenpmu_regs_read_overflows(void)
{
	return read_global(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS);
}

void zenpmu_regs_clear_overflows(unsigned long counters)
{
	if (zenpmu_hw.has_globals)
		wrmsrq(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR, counters);
}

/* apic_write() is a static call that modules cannot link to. */
void zenpmu_regs_route_nmi(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

/*
 * Zen leaves LVTPC unmasked after an interrupt, but KVM long masked it for all
 * guests, and a guest can be migrated to such a host.
 */
void zenpmu_regs_check_route(void)
{
	if (apic->read(APIC_LVTPC) & APIC_LVT_MASKED) {
		WRITE_ONCE(zenpmu_hw.masks_lvtpc, true);
		zenpmu_regs_route_nmi();
	}
}

bool zenpmu_regs_svm_is_on(void)
{
	u64 efer;

	rdmsrq(MSR_EFER, efer);
	return efer & EFER_SVME;
}
