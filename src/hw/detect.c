// SPDX-License-Identifier: GPL-2.0
/* Which CPU this is, and what CPUID says of its counters. */
#include <asm/cpufeature.h>
#include <asm/processor.h>

#include <zenpmu/detect.h>
#include <zenpmu/regs.h>

#define FIRST_ZEN_FAMILY	0x17
#define LEGACY_COUNTERS		4
#define CPUID_PERFMON		0x80000022
#define CPUID_NUM_CORE_PMC	GENMASK(3, 0)

struct model_range {
	u8 family, first_model, last_model;
	u8 generation;
};

static const struct model_range models[] __initconst = {
	{ 0x17, 0x00, 0x2f, ZENPMU_ZEN1 },
	{ 0x17, 0x30, 0x4f, ZENPMU_ZEN2 },
	{ 0x17, 0x50, 0x5f, ZENPMU_ZEN1 },
	{ 0x17, 0x60, 0x7f, ZENPMU_ZEN2 },
	{ 0x17, 0x90, 0x91, ZENPMU_ZEN2 },
	{ 0x17, 0xa0, 0xaf, ZENPMU_ZEN2 },
	{ 0x18, 0x00, 0x03, ZENPMU_ZEN1 },	/* Hygon's first cores */
	{ 0x19, 0x00, 0x0f, ZENPMU_ZEN3 },
	{ 0x19, 0x10, 0x1f, ZENPMU_ZEN4 },
	{ 0x19, 0x20, 0x5f, ZENPMU_ZEN3 },
	{ 0x19, 0x60, 0xaf, ZENPMU_ZEN4 },
	{ 0x1a, 0x00, 0x2f, ZENPMU_ZEN5 },
	{ 0x1a, 0x40, 0x4f, ZENPMU_ZEN5 },
	{ 0x1a, 0x50, 0x5f, ZENPMU_ZEN6 },
	{ 0x1a, 0x60, 0x7f, ZENPMU_ZEN5 },
	{ 0x1a, 0x80, 0xaf, ZENPMU_ZEN6 },
	{ 0x1a, 0xc0, 0xcf, ZENPMU_ZEN6 },
	{ 0x1a, 0xd0, 0xd7, ZENPMU_ZEN5 },
	{ 0x1a, 0xd8, 0xef, ZENPMU_ZEN6 },
};

static enum zenpmu_generation __init
zenpmu_detect_generation(const struct cpuinfo_x86 *c)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(models); i++) {
		if (c->x86 == models[i].family &&
		    c->x86_model >= models[i].first_model &&
		    c->x86_model <= models[i].last_model)
			return models[i].generation;
	}
	return ZENPMU_UNKNOWN;
}

static void __init zenpmu_detect_read_layout(struct zenpmu_hw *hw)
{
	if (!boot_cpu_has(X86_FEATURE_PERFCTR_CORE)) {
		hw->ctl_msr = MSR_K7_EVNTSEL0;
		hw->ctr_msr = MSR_K7_PERFCTR0;
		hw->msr_stride = 1;
		hw->nr_counters = LEGACY_COUNTERS;
		return;
	}

	hw->ctl_msr = MSR_F15H_PERF_CTL;
	hw->ctr_msr = MSR_F15H_PERF_CTR;
	hw->msr_stride = 2;
	hw->nr_counters = ZENPMU_MAX_COUNTERS;
	hw->has_globals = boot_cpu_has(X86_FEATURE_PERFMON_V2);
	if (hw->has_globals)
		hw->nr_counters = min_t(u32, hw->nr_counters,
					cpuid_ebx(CPUID_PERFMON) &
					CPUID_NUM_CORE_PMC);
}

static bool __init zenpmu_detect_regs_readable(const struct zenpmu_hw *hw)
{
	unsigned int idx;
	u64 value;

	for (idx = 0; idx < hw->nr_counters; idx++) {
		if (rdmsrq_safe(zenpmu_regs_ctl_msr(idx), &value) ||
		    rdmsrq_safe(zenpmu_regs_ctr_msr(idx), &value))
			return false;
	}
	return !hw->has_globals ||
	       (!rdmsrq_safe(MSR_AMD64_PERF_CNTR_GLOBAL_CTL, &value) &&
		!rdmsrq_safe(MSR_AMD64_PERF_CNTR_GLOBAL_STATUS, &value));
}

int __init zenpmu_detect(void)
{
	const struct cpuinfo_x86 *c = &boot_cpu_data;

	if ((c->x86_vendor != X86_VENDOR_AMD &&
	     c->x86_vendor != X86_VENDOR_HYGON) || c->x86 < FIRST_ZEN_FAMILY) {
		pr_err("not an AMD Zen or Hygon CPU (%s, family %Xh)\n",
		       c->x86_vendor_id, c->x86);
		return -ENODEV;
	}

	zenpmu_hw.generation = zenpmu_detect_generation(c);
	zenpmu_detect_read_layout(&zenpmu_hw);
	zenpmu_hw.nr_usable = zenpmu_hw.nr_counters;
	if (!zenpmu_hw.nr_counters) {
		pr_err("CPUID reports no core counters; in a guest, enable the virtual PMU\n");
		return -ENODEV;
	}
	if (!zenpmu_detect_regs_readable(&zenpmu_hw)) {
		pr_err("the PMU's registers fault; in a guest, enable the virtual PMU\n");
		return -ENODEV;
	}
	return 0;
}
