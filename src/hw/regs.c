// SPDX-License-Identifier: GPL-2.0
/* Register access. */
#include <asm/apic.h>
#include <asm/special_insns.h>

#include <zenpmu/regs.h>

struct zenpmu_hw zenpmu_hw __read_mostly;

bool zenpmu_regs_ctl_holds(unsigned int idx, u64 ctl, u64 ignored)
{
	u64 found;

	return !rdmsrq_safe(zenpmu_regs_ctl_msr(idx), &found) &&
	       !((found ^ ctl) & ~ignored);
}

static unsigned long zenpmu_regs_read_global(u32 msr)
{
	u64 value;

	if (!zenpmu_hw.has_globals || rdmsrq_safe(msr, &value))
		value = U64_MAX;
	/* Early Zen 4 microcode sets reserved bits. */
	return value & zenpmu_regs_all();
}

unsigned long zenpmu_regs_read_gates(void)
{
	return zenpmu_regs_read_global(MSR_AMD64_PERF_CNTR_GLOBAL_CTL);
}

int zenpmu_regs_write_gates(unsigned long counters)
{
	return zenpmu_regs_write_global(MSR_AMD64_PERF_CNTR_GLOBAL_CTL,
					counters);
}

unsigned long zenpmu_regs_read_overflows(void)
{
	return zenpmu_regs_read_global(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS);
}

int zenpmu_regs_wipe(void)
{
	unsigned int idx;
	int err = 0;

	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++)
		err = zenpmu_regs_write_ctl(idx, 0) ?: err;
	return zenpmu_regs_clear_overflows(zenpmu_regs_all()) ?: err;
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

void zenpmu_regs_raise_nmi(void)
{
	apic->send_IPI(smp_processor_id(), NMI_VECTOR);
}

bool zenpmu_regs_svm_is_on(void)
{
	u64 efer;

	rdmsrq(MSR_EFER, efer);
	return efer & EFER_SVME;
}

bool zenpmu_regs_user_can_read(void)
{
	return __read_cr4() & X86_CR4_PCE;
}
