// SPDX-License-Identifier: GPL-2.0
/* What a driver sees: CPUID, the MSRs and RDPMC. */
#include "model.h"
#include "tcg/helper-tcg.h"

#define MSR_LEGACY_CTL		0xc0010000
#define MSR_LEGACY_CTR		0xc0010004
#define MSR_CORE_CTL		0xc0010200
#define MSR_GLOBAL_STATUS	0xc0000300
#define NR_LEGACY_COUNTERS	4

#define LEAF_HYPERVISOR		0x40000000
#define LEAF_EXT_FEATURES	0x80000001
#define LEAF_POWER		0x80000007
#define LEAF_IBS		0x8000001b
#define LEAF_PERFMON		0x80000022
/* In that leaf's EAX: LbrExtV2, and its freeze at a counter's interrupt. */
#define PERFMON_LBR		0x6

/* The global registers are in the order of their addresses. */
enum reg_kind {
	REG_STATUS,
	REG_GLOBAL_CTL,
	REG_STATUS_CLR,
	REG_STATUS_SET,
	REG_CTL,
	REG_CTR,
	REG_IBS,
	REG_LBR,
};

struct reg {
	enum reg_kind kind;
	unsigned int n;		/* the counter; for IBS and LBR, the MSR */
	enum model_pmu needs;
};

static enum model_pmu pmu_level(const CPUX86State *env)
{
	return IS_INTEL_CPU(env) ? MODEL_PMU_NONE : pmu_setting(MODEL_PMU);
}

unsigned int pmu_nr_counters(const CPUX86State *env)
{
	switch (pmu_level(env)) {
	case MODEL_PMU_V2:
		return pmu_setting(MODEL_NUM_CORE_PMC);
	case MODEL_PMU_CORE:
		return NR_COUNTERS;
	case MODEL_PMU_LEGACY:
		return NR_LEGACY_COUNTERS;
	default:
		return 0;
	}
}

static bool decode_msr(uint32_t msr, struct reg *reg)
{
	uint32_t core = msr - MSR_CORE_CTL;

	if (core < 2 * NR_COUNTERS)
		*reg = (struct reg){ REG_CTL + core % 2, core / 2,
				     MODEL_PMU_CORE };
	else if (msr - MSR_LEGACY_CTL < NR_LEGACY_COUNTERS)
		*reg = (struct reg){ REG_CTL, msr - MSR_LEGACY_CTL,
				     MODEL_PMU_LEGACY };
	else if (msr - MSR_LEGACY_CTR < NR_LEGACY_COUNTERS)
		*reg = (struct reg){ REG_CTR, msr - MSR_LEGACY_CTR,
				     MODEL_PMU_LEGACY };
	else if (msr - MSR_GLOBAL_STATUS <= REG_STATUS_SET)
		*reg = (struct reg){ msr - MSR_GLOBAL_STATUS, 0, MODEL_PMU_V2 };
	else if (ibs_has_msr(msr))
		*reg = (struct reg){ REG_IBS, msr };
	else if (lbr_has_msr(msr))
		*reg = (struct reg){ REG_LBR, msr };
	else
		return false;
	return true;
}

static void account(struct amd_pmu *pmu, enum model_tally access)
{
	pmu_tally(pmu, access);
	pmu_settle(pmu);
	pmu_stall(pmu, pmu_setting(MODEL_COST_RDMSR + access - MODEL_RDMSR));
	if (pmu_chance(pmu, MODEL_SMI_ONE_IN))
		pmu_take_smi(pmu);
	/* The access ends its block, so they arrive right after it. */
	if (pmu_chance(pmu, MODEL_HASTEN_ONE_IN))
		pmu_hasten_interrupts(pmu);
}

/* The faults and the settings are about the counters, and spare the rest. */
static bool is_of_counters(const struct reg *reg)
{
	return reg->kind != REG_IBS && reg->kind != REG_LBR;
}

static bool exists(const CPUX86State *env, const struct reg *reg)
{
	if (pmu_level(env) == MODEL_PMU_LEGACY && pmu_setting(MODEL_HIDDEN_MSRS))
		return reg->needs <= MODEL_PMU_CORE && reg->n < NR_COUNTERS;
	return pmu_level(env) >= reg->needs && reg->n < pmu_nr_counters(env);
}

static bool is_broken(const struct reg *reg, enum model_tally access)
{
	switch (pmu_setting(MODEL_DEAD)) {
	case MODEL_DEAD_FAULT:
		return true;
	case MODEL_DEAD_RDPMC:
		return access == MODEL_RDPMC;
	case MODEL_DEAD_GLOBALS:
		return access == MODEL_WRMSR && reg->needs == MODEL_PMU_V2;
	case MODEL_DEAD_UPPER:
		return reg->n >= NR_LEGACY_COUNTERS;
	default:
		return false;
	}
}

/* The bits that a hypervisor faults on, where the hardware drops or keeps. */
static uint64_t forbidden_bits(const CPUX86State *env, const struct reg *reg)
{
	uint64_t defined = BIT(pmu_nr_counters(env)) - 1, bits = 0;

	if (!is_of_counters(reg))
		return 0;
	if (reg->kind == REG_STATUS_CLR && amd_pmu_has_lbr()) {
		defined |= LBR_FROZEN;
	} else if (reg->kind == REG_CTR) {
		defined = COUNTER_MASK;
	} else if (reg->kind == REG_CTL) {
		defined = CTL_DEFINED;
		if (pmu_setting(MODEL_SVM_BITS) == MODEL_SVM_BITS_FAULT)
			bits = CTL_HOST | CTL_GUEST;
	}
	return pmu_setting(MODEL_STRICT) ? bits | ~defined : bits;
}

/*
 * Returns false if the register reads as zero and drops writes. A fault comes
 * before the counters settle, since it takes this instruction off the clock.
 */
static bool begin_access(struct amd_pmu *pmu, const struct reg *reg,
			 enum model_tally access, uintptr_t ra)
{
	if (is_of_counters(reg) &&
	    (!exists(pmu->env, reg) || is_broken(reg, access)))
		raise_exception_err_ra(pmu->env, EXCP0D_GPF, 0, ra);

	account(pmu, access);
	return !is_of_counters(reg) || pmu_setting(MODEL_DEAD) != MODEL_DEAD_ZERO;
}

static bool is_merged_odd(const struct amd_pmu *pmu, unsigned int n)
{
	return n % 2 && ctl_event(pmu->counters[n].ctl) == EVENT_MERGE;
}

static uint64_t read_counter(struct amd_pmu *pmu, unsigned int n)
{
	uint64_t reading = pmu_setting(MODEL_MERGED_ODD);

	if (!is_merged_odd(pmu, n) || reading == MODEL_ODD_READS_UPPER)
		return pmu_read_counter(pmu, n);
	return reading == MODEL_ODD_READS_JUNK ? pmu_random(pmu, COUNTER_MASK) : 0;
}

static uint64_t read_reg(struct amd_pmu *pmu, const struct reg *reg)
{
	switch (reg->kind) {
	case REG_CTL:
		return pmu->counters[reg->n].ctl;
	case REG_CTR:
		return read_counter(pmu, reg->n);
	case REG_STATUS:
		return pmu->global_status | pmu_setting(MODEL_STATUS_JUNK);
	case REG_GLOBAL_CTL:
		return pmu->global_ctl;
	case REG_IBS:
		return ibs_read(pmu, reg->n);
	case REG_LBR:
		return lbr_read(pmu, reg->n);
	default:
		return 0;
	}
}

static void write_control(struct amd_pmu *pmu, unsigned int n, uint64_t val)
{
	struct counter *counter = &pmu->counters[n];

	if (pmu_setting(MODEL_SVM_BITS) == MODEL_SVM_BITS_DROPPED)
		val &= ~(CTL_HOST | CTL_GUEST);
	if (pmu_setting(MODEL_SVM_BITS) == MODEL_SVM_BITS_FORCED)
		val |= CTL_GUEST;
	if (pmu_setting(MODEL_STOP_CANCELS) &&
	    counter->ctl & ~val & (CTL_INT | CTL_EN))
		pmu_cancel_interrupts(pmu, n);
	counter->ctl = val & CTL_STORED;
	pmu_reprogram(pmu, n);
	if (n % 2)
		pmu_reprogram(pmu, n - 1);
}

static void write_counter(struct amd_pmu *pmu, unsigned int n, uint64_t val)
{
	struct counter *counter = &pmu->counters[n];

	/* Merge narrows the odd counter even while EN is clear. */
	val &= is_merged_odd(pmu, n) ? MERGE_MASK : COUNTER_MASK;
	if (pmu_setting(MODEL_WRITE_RAISES) &&
	    (!val || counter->value & ~val & BIT_ULL(COUNTER_BITS - 1)))
		pmu_overflow(pmu, n);
	counter->value = val;
}

static void write_reg(struct amd_pmu *pmu, const struct reg *reg, uint64_t val)
{
	uint64_t counter_bits = BIT(pmu_nr_counters(pmu->env)) - 1;

	switch (reg->kind) {
	case REG_CTL:
		write_control(pmu, reg->n, val);
		break;
	case REG_CTR:
		write_counter(pmu, reg->n, val);
		break;
	case REG_GLOBAL_CTL:
		pmu->global_ctl = val & counter_bits;
		for (unsigned int n = 0; n < NR_COUNTERS; n++)
			pmu_reprogram(pmu, n);
		break;
	case REG_STATUS_CLR:
		pmu->global_status &= ~val;
		lbr_update(pmu);
		break;
	case REG_STATUS_SET:
		pmu->global_status |= val & counter_bits;
		break;
	case REG_IBS:
		ibs_write(pmu, reg->n, val);
		break;
	case REG_LBR:
		lbr_write(pmu, reg->n, val);
		break;
	case REG_STATUS:
		break;
	}
}

static void read_to_edx_eax(struct amd_pmu *pmu, const struct reg *reg,
			    enum model_tally access, uintptr_t ra)
{
	bool alive = begin_access(pmu, reg, access, ra);
	uint64_t val = alive ? read_reg(pmu, reg) : 0;

	pmu->env->regs[R_EAX] = (uint32_t)val;
	pmu->env->regs[R_EDX] = val >> 32;
	pmu_deliver_interrupts(pmu);
	pmu_arm(pmu);
}

bool amd_pmu_rdmsr(CPUState *cs, uintptr_t ra)
{
	struct reg reg;

	if (!decode_msr(cpu_env(cs)->regs[R_ECX], &reg))
		return false;
	read_to_edx_eax(pmu_of(cs), &reg, MODEL_RDMSR, ra);
	return true;
}

bool amd_pmu_wrmsr(CPUState *cs, uintptr_t ra)
{
	const target_ulong *regs = cpu_env(cs)->regs;
	uint64_t val = deposit64(regs[R_EAX], 32, 32, regs[R_EDX]);
	struct amd_pmu *pmu = pmu_of(cs);
	struct reg reg;

	if (!decode_msr(regs[R_ECX], &reg))
		return false;
	if (val & forbidden_bits(pmu->env, &reg))
		raise_exception_err_ra(pmu->env, EXCP0D_GPF, 0, ra);
	if (begin_access(pmu, &reg, MODEL_WRMSR, ra))
		write_reg(pmu, &reg, val);
	pmu_deliver_interrupts(pmu);
	pmu_arm(pmu);
	return true;
}

/* QEMU has checked CR4.PCE. */
void amd_pmu_rdpmc(CPUState *cs, uintptr_t ra)
{
	struct reg reg = { REG_CTR, cpu_env(cs)->regs[R_ECX],
			   MODEL_PMU_LEGACY };

	read_to_edx_eax(pmu_of(cs), &reg, MODEL_RDPMC, ra);
}

/* A memory write need not end its block, so this must not settle. */
void amd_pmu_lvtpc_written(CPUState *cs)
{
	struct amd_pmu *pmu = pmu_of(cs);
	uint64_t cycles = pmu_setting(MODEL_COST_LVTPC);

	pmu_tally(pmu, MODEL_LVTPC);
	if (cycles) {
		pmu_stall(pmu, cycles);
		pmu->env->amd_pmu_countdown = 0;
	}
}

/* Amends what QEMU has put in the four results. */
void amd_pmu_cpuid(CPUState *cs, uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
		   uint32_t *edx)
{
	const CPUX86State *env = cpu_env(cs);
	uint64_t value = deposit64(env->regs[R_EBX], 32, 32, env->regs[R_EDX]);

	switch ((uint32_t)env->regs[R_EAX]) {
	case LEAF_HYPERVISOR:
		/* Without an IOMMU, Linux uses x2APIC only under KVM's name. */
		if (env->features[FEAT_1_ECX] & CPUID_EXT_X2APIC) {
			*ebx = ldl_le_p("KVMK");
			*ecx = ldl_le_p("VMKV");
			*edx = 'M';
		}
		break;
	case LEAF_EXT_FEATURES:
		if (pmu_level(env) >= MODEL_PMU_CORE)
			*ecx |= CPUID_EXT3_PERFCORE;
		if (pmu_setting(MODEL_IBS))
			*ecx |= CPUID_EXT3_IBS;
		break;
	case LEAF_POWER:
		if (pmu_setting(MODEL_CONSTANT_TSC))
			*edx |= CPUID_APM_INVTSC;
		break;
	case LEAF_IBS:
		*eax = pmu_setting(MODEL_IBS) ? ibs_capabilities() : 0;
		break;
	case LEAF_PERFMON:
		*eax = pmu_level(env) == MODEL_PMU_V2;
		*ebx = *eax ? pmu_nr_counters(env) : 0;
		if (amd_pmu_has_lbr()) {
			*eax |= PERFMON_LBR;
			*ebx |= LBR_DEPTH << 4;
		}
		break;
	case MODEL_LEAF:
		*eax = pmu_control(cs, env->regs[R_ECX], &value) ?
		       MODEL_DONE : MODEL_REFUSED;
		*ebx = value;
		*edx = value >> 32;
		break;
	}
}
