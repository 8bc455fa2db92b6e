// SPDX-License-Identifier: GPL-2.0
/*
 * LbrExtV2, the stack of the last branches taken. Every branch ends its block.
 * So the branch only notes where it is, and the start of the next block, or an
 * interrupt in between, shows where it went.
 */
#include "model.h"
#include "exec/helper-proto.h"

#define MSR_DEBUGCTL	0x1d9
#define MSR_SELECT	0xc000010e
#define MSR_EXTENSION	0xc000010f
#define MSR_STACK	0xc0010300

#define DEBUGCTL_FREEZE	BIT_ULL(11)
#define EXTENSION_ON	BIT_ULL(6)
#define SELECT_KERNEL	BIT_ULL(0)
#define SELECT_USER	BIT_ULL(1)
#define FROM_MISPREDICT	BIT_ULL(63)
#define TO_VALID	BIT_ULL(63)

/* Invented, like the rate of event 0C5, with which it agrees. */
#define MISPREDICT_ONE_IN	46

bool amd_pmu_has_lbr(void)
{
	return pmu_setting(MODEL_LBR) && pmu_setting(MODEL_PMU) == MODEL_PMU_V2;
}

bool lbr_has_msr(uint32_t msr)
{
	return amd_pmu_has_lbr() &&
	       (msr == MSR_DEBUGCTL || msr == MSR_SELECT ||
		msr == MSR_EXTENSION || msr - MSR_STACK < 2 * LBR_DEPTH);
}

static uint64_t *lbr_register(struct lbr *lbr, uint32_t msr)
{
	unsigned int age = (msr - MSR_STACK) / 2;

	switch (msr) {
	case MSR_DEBUGCTL:
		return &lbr->debugctl;
	case MSR_SELECT:
		return &lbr->select;
	case MSR_EXTENSION:
		return &lbr->extension;
	default:
		return &lbr->entries[(lbr->newest - age) % LBR_DEPTH][msr % 2];
	}
}

uint64_t lbr_read(struct amd_pmu *pmu, uint32_t msr)
{
	return *lbr_register(&pmu->lbr, msr);
}

void lbr_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	*lbr_register(&pmu->lbr, msr) = value;
	lbr_update(pmu);
}

void lbr_update(struct amd_pmu *pmu)
{
	pmu->env->amd_pmu_recording = pmu->lbr.extension & EXTENSION_ON &&
				      !(pmu->global_status & LBR_FROZEN);
	if (!pmu->env->amd_pmu_recording)
		pmu->lbr.branch = AMD_PMU_NO_BRANCH;
}

void lbr_freeze(struct amd_pmu *pmu)
{
	if (!(pmu->lbr.debugctl & DEBUGCTL_FREEZE))
		return;
	pmu->global_status |= LBR_FROZEN;
	lbr_update(pmu);
}

void helper_amd_pmu_branch(CPUX86State *env, target_ulong rip,
			   target_ulong next_rip, uint32_t branch)
{
	struct lbr *lbr = &env->amd_pmu->lbr;

	lbr->branch = branch;
	lbr->from = rip;
	lbr->next_rip = next_rip;
}

void helper_amd_pmu_arrive(CPUX86State *env)
{
	uint64_t level = env->hflags & HF_CPL_MASK ? SELECT_USER : SELECT_KERNEL;
	struct amd_pmu *pmu = env->amd_pmu;
	struct lbr *lbr = &pmu->lbr;
	enum amd_pmu_branch branch = lbr->branch;
	uint64_t *entry;

	lbr->branch = AMD_PMU_NO_BRANCH;
	if (!branch || lbr->select & (branch | level) ||
	    (branch == AMD_PMU_CONDITIONAL && env->eip == lbr->next_rip))
		return;
	entry = lbr->entries[++lbr->newest % LBR_DEPTH];
	entry[0] = extract64(lbr->from, 0, 63);
	if (!pmu_random(pmu, MISPREDICT_ONE_IN))
		entry[0] |= FROM_MISPREDICT;
	entry[1] = extract64(env->eip, 0, 61) | TO_VALID;
}

void amd_pmu_interrupted(CPUState *cs)
{
	CPUX86State *env = cpu_env(cs);

	if (!env->amd_pmu_recording)
		return;
	/* A branch that faults has gone nowhere. */
	if (env->eip != env->amd_pmu->lbr.from)
		helper_amd_pmu_arrive(env);
	helper_amd_pmu_branch(env, env->eip, 0, AMD_PMU_FAR);
}
