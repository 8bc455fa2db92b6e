// SPDX-License-Identifier: GPL-2.0
/*
 * What an IBS sample says of its instruction. Addresses and kinds are true.
 * QEMU has no caches, so where the data came from is made up.
 */
#include "model.h"

#define FETCH_COMPLETE		BIT_ULL(50)
#define FETCH_HAS_PHYSICAL	BIT_ULL(52)
#define FETCH_LATENCY		8

#define DATA_RETURN		BIT_ULL(34)
#define DATA_TAKEN		BIT_ULL(35)
#define DATA_BRANCH		BIT_ULL(37)
#define RETIRE_LATENCY		10

#define DATA2_L3		1
#define DATA2_NEAR_CCX		2
#define DATA2_DRAM		3
#define DATA2_CLEAN		BIT_ULL(5)

#define DATA3_LOAD		BIT_ULL(0)
#define DATA3_STORE		BIT_ULL(1)
#define DATA3_L1_MISS		BIT_ULL(7)
#define DATA3_HAS_LINEAR	BIT_ULL(17)
#define DATA3_HAS_PHYSICAL	BIT_ULL(18)
#define DATA3_L2_MISS		(BIT_ULL(20) | DATA3_L1_MISS)

static const struct source {
	unsigned int percent;
	uint64_t latency, data2, data3;
} sources[] = {
	{ 50 },
	{ 20, 14, 0, DATA3_L1_MISS },
	{ 10, 50, DATA2_L3 | DATA2_CLEAN, DATA3_L2_MISS },
	{ 10, 100, DATA2_NEAR_CCX, DATA3_L2_MISS },
	{ 10, 120, DATA2_DRAM, DATA3_L2_MISS },
};

/* Any hundred in a row have just those shares, so a short run shows them. */
static const struct source *draw_source(struct amd_pmu *pmu)
{
	unsigned int lot = pmu->ibs.accesses++ % 100 * 37 % 100;
	const struct source *source = sources;

	for (; lot >= source->percent; source++)
		lot -= source->percent;
	return source;
}

/* False if the address is not mapped, as after an access that faulted. */
static bool translate(struct amd_pmu *pmu, uint64_t linear, uint64_t *physical)
{
	hwaddr page = cpu_get_phys_page_debug(env_cpu(pmu->env),
					      linear & TARGET_PAGE_MASK);

	*physical = page == -1 ? 0 : page | (linear & ~TARGET_PAGE_MASK);
	return page != -1;
}

void ibs_describe_fetch(struct amd_pmu *pmu, const struct ibs_tag *tag)
{
	uint64_t *regs = pmu->ibs.regs;

	regs[IBS_FETCH_LINEAR] = tag->rip;
	regs[IBS_FETCH_CTL] = deposit64(regs[IBS_FETCH_CTL] | FETCH_COMPLETE, 32,
					16, FETCH_LATENCY);
	if (translate(pmu, tag->rip, &regs[IBS_FETCH_PHYSICAL]))
		regs[IBS_FETCH_CTL] |= FETCH_HAS_PHYSICAL;
}

/* A branch has ended its block, so the vCPU is at its target. */
static void describe_branch(struct amd_pmu *pmu, const struct ibs_tag *tag)
{
	uint64_t *regs = pmu->ibs.regs;

	regs[IBS_OP_DATA] |= DATA_BRANCH;
	if (tag->branch == AMD_PMU_RETURN)
		regs[IBS_OP_DATA] |= DATA_RETURN;
	if (tag->branch != AMD_PMU_CONDITIONAL || pmu->env->eip != tag->next_rip)
		regs[IBS_OP_DATA] |= DATA_TAKEN;
	regs[IBS_BRANCH_TARGET] = pmu->env->eip;
}

bool ibs_describe_op(struct amd_pmu *pmu, const struct ibs_tag *tag)
{
	const struct source *source = sources;
	uint64_t *regs = pmu->ibs.regs;

	regs[IBS_OP_RIP] = tag->rip;
	regs[IBS_OP_DATA3] = 0;
	regs[IBS_OP_LINEAR] = tag->address;
	regs[IBS_OP_PHYSICAL] = 0;
	regs[IBS_BRANCH_TARGET] = 0;
	if (tag->loads || tag->stores) {
		source = draw_source(pmu);
		regs[IBS_OP_DATA3] = source->data3 | DATA3_HAS_LINEAR |
				     (tag->stores ? DATA3_STORE : 0) |
				     (tag->loads ? DATA3_LOAD | source->latency << 32 : 0);
		if (translate(pmu, tag->address, &regs[IBS_OP_PHYSICAL]))
			regs[IBS_OP_DATA3] |= DATA3_HAS_PHYSICAL;
	}
	regs[IBS_OP_DATA2] = tag->loads ? source->data2 : 0;
	regs[IBS_OP_DATA] = (RETIRE_LATENCY + source->latency) << 16 | 1;
	if (tag->branch)
		describe_branch(pmu, tag);
	return source->data2 == DATA2_NEAR_CCX || source->data2 == DATA2_DRAM;
}
