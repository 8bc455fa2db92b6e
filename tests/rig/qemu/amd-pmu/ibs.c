// SPDX-License-Identifier: GPL-2.0
/*
 * Instruction-based sampling: when an instruction is tagged, and the interrupt.
 *
 * Each sampler knows at which reading of the vCPU's clock it is due. The block
 * that holds that instruction is run in a second translation, which reports
 * every instruction and access. So the RIP is exact, and the interrupt skids to
 * the end of the block.
 */
#include "model.h"
#include "qemu/main-loop.h"
#include "exec/helper-proto.h"
#include "tcg/tcg.h"

#define MSR_IBS		0xc0011030

#define FETCH_ENABLE	BIT_ULL(48)
#define FETCH_VALID	BIT_ULL(49)
#define OP_L3_MISS_ONLY	BIT_ULL(16)
#define OP_ENABLE	BIT_ULL(17)
#define OP_VALID	BIT_ULL(18)
#define OP_COUNTS_OPS	BIT_ULL(19)
#define OP_PERIOD_HIGH	MAKE_64BIT_MASK(20, 7)

/* Valid, and its interrupt goes through the first extended LVT. */
#define CTL_VALUE	0x100
#define LVT_MASKED	0x10000
#define LVT_NMI		0x400

#define CAPS_ZEN	0x3ff
#define CAPS_ZEN4	0x800

#define EVENT_OPS	0x0c1
#define EVENT_FETCHES	0x080
/* A processor's timing is not as even as ours, which could lock on a loop. */
#define JITTER		64
#define RANDOM_COUNT	128

static const struct {
	enum ibs_register ctl;
	uint64_t enable, valid;
	unsigned int count_at, count_bits, count_unit;
} layouts[NR_IBS_UNITS] = {
	[IBS_FETCH] = { IBS_FETCH_CTL, FETCH_ENABLE, FETCH_VALID, 16, 16, 16 },
	[IBS_OP] = { IBS_OP_CTL, OP_ENABLE, OP_VALID, 32, 27, 1 },
};

uint32_t ibs_capabilities(void)
{
	return pmu_setting(MODEL_PMU) == MODEL_PMU_V2 ? CAPS_ZEN | CAPS_ZEN4 :
							CAPS_ZEN;
}

void ibs_reset(struct amd_pmu *pmu)
{
	pmu->ibs = (struct ibs){ .regs[IBS_CTL] = CTL_VALUE };
	for (unsigned int n = 0; n < NR_EILVTS; n++)
		pmu->ibs.eilvt[n] = LVT_MASKED;
}

bool amd_pmu_read_eilvt(CPUState *cs, unsigned int n, uint32_t *value)
{
	if (!pmu_setting(MODEL_IBS) || n >= NR_EILVTS)
		return false;
	*value = pmu_of(cs)->ibs.eilvt[n];
	return true;
}

bool amd_pmu_write_eilvt(CPUState *cs, unsigned int n, uint32_t value)
{
	if (!pmu_setting(MODEL_IBS) || n >= NR_EILVTS)
		return false;
	pmu_of(cs)->ibs.eilvt[n] = value;
	return true;
}

static uint64_t *control(struct amd_pmu *pmu, enum ibs_unit unit)
{
	return &pmu->ibs.regs[layouts[unit].ctl];
}

static uint64_t period_of(uint64_t ctl, enum ibs_unit unit)
{
	return extract64(ctl, 0, 16) << 4 |
	       (unit == IBS_OP ? ctl & OP_PERIOD_HIGH : 0);
}

static void set_count(struct amd_pmu *pmu, enum ibs_unit unit, uint64_t count)
{
	uint64_t *ctl = control(pmu, unit);

	*ctl = deposit64(*ctl, layouts[unit].count_at, layouts[unit].count_bits,
			 count / layouts[unit].count_unit);
}

/* From what its control says. It pauses while a sample waits to be read. */
static void restart(struct amd_pmu *pmu, enum ibs_unit unit)
{
	struct ibs_sampler *sampler = &pmu->ibs.samplers[unit];
	uint64_t ctl = *control(pmu, unit), period = period_of(ctl, unit);
	uint64_t event = unit == IBS_FETCH ? EVENT_FETCHES :
			 ctl & OP_COUNTS_OPS ? EVENT_OPS : EVENT_CYCLES;

	*sampler = (struct ibs_sampler){
		.started = pmu_clock(pmu),
		.rate = pmu_event_rate(pmu->env, event, false),
		.first_count = layouts[unit].count_unit *
			       extract64(ctl, layouts[unit].count_at,
					 layouts[unit].count_bits),
	};
	if (!(ctl & layouts[unit].enable) || ctl & layouts[unit].valid || !period)
		return;
	sampler->state = IBS_COUNTING;
	sampler->due = sampler->started + pmu_random(pmu, JITTER) +
		       muldiv64(period - MIN(period, sampler->first_count),
				MODEL_RATE_UNIT, sampler->rate);
}

static void update_count(struct amd_pmu *pmu, enum ibs_unit unit)
{
	const struct ibs_sampler *sampler = &pmu->ibs.samplers[unit];
	uint64_t count;

	if (sampler->state == IBS_IDLE)
		return;
	count = sampler->first_count +
		muldiv64(pmu_clock(pmu) - sampler->started, sampler->rate,
			 MODEL_RATE_UNIT);
	set_count(pmu, unit, MIN(count, period_of(*control(pmu, unit), unit)));
}

bool ibs_has_msr(uint32_t msr)
{
	return pmu_setting(MODEL_IBS) && msr - MSR_IBS < NR_IBS_REGISTERS;
}

uint64_t ibs_read(struct amd_pmu *pmu, uint32_t msr)
{
	for (enum ibs_unit unit = 0; unit < NR_IBS_UNITS; unit++)
		update_count(pmu, unit);
	return pmu->ibs.regs[msr - MSR_IBS];
}

void ibs_write(struct amd_pmu *pmu, uint32_t msr, uint64_t value)
{
	enum ibs_register reg = msr - MSR_IBS;

	if (reg != IBS_CTL)
		pmu->ibs.regs[reg] = value;
	for (enum ibs_unit unit = 0; unit < NR_IBS_UNITS; unit++) {
		if (reg == layouts[unit].ctl)
			restart(pmu, unit);
	}
}

/* From a block's length before that, the alarm has to look at every block. */
uint64_t ibs_until_due(const struct amd_pmu *pmu)
{
	uint64_t due = UINT64_MAX;

	for (enum ibs_unit unit = 0; unit < NR_IBS_UNITS; unit++) {
		if (pmu->ibs.samplers[unit].state != IBS_IDLE)
			due = MIN(due, pmu->ibs.samplers[unit].due);
	}
	return due - MIN(due, pmu_clock(pmu) + TCG_MAX_INSNS);
}

bool ibs_begin_block(struct amd_pmu *pmu, unsigned int insns)
{
	struct ibs *ibs = &pmu->ibs;

	ibs->position = pmu_clock(pmu);
	for (enum ibs_unit unit = 0; unit < NR_IBS_UNITS; unit++) {
		if (ibs->samplers[unit].state == IBS_COUNTING &&
		    ibs->samplers[unit].due < ibs->position + insns)
			return true;
	}
	return false;
}

void helper_amd_pmu_insn(CPUX86State *env, target_ulong rip,
			 target_ulong next_rip, uint32_t branch)
{
	struct ibs *ibs = &env->amd_pmu->ibs;

	for (enum ibs_unit unit = 0; unit < NR_IBS_UNITS; unit++) {
		struct ibs_sampler *sampler = &ibs->samplers[unit];

		if (sampler->state != IBS_COUNTING || sampler->due > ibs->position)
			continue;
		sampler->state = IBS_TAGGED;
		sampler->due = ibs->position;
		sampler->tag = (struct ibs_tag){ rip, next_rip, 0, branch };
	}
	ibs->position++;
}

/* Of an instruction with several accesses, the first gives the address. */
void helper_amd_pmu_access(CPUX86State *env, uint64_t address, uint32_t is_store)
{
	struct ibs *ibs = &env->amd_pmu->ibs;
	struct ibs_sampler *op = &ibs->samplers[IBS_OP];

	if (op->state != IBS_TAGGED || op->due + 1 != ibs->position)
		return;
	if (!op->tag.loads && !op->tag.stores)
		op->tag.address = address;
	op->tag.stores |= is_store;
	op->tag.loads |= !is_store;
}

/* Returns whether it makes a sample. */
static bool retire(struct amd_pmu *pmu, enum ibs_unit unit)
{
	const struct ibs_tag *tag = &pmu->ibs.samplers[unit].tag;
	uint64_t *ctl = control(pmu, unit);
	bool is_sample = true;

	if (unit == IBS_FETCH)
		ibs_describe_fetch(pmu, tag);
	else
		is_sample = ibs_describe_op(pmu, tag) || !(*ctl & OP_L3_MISS_ONLY);

	if (is_sample)
		*ctl |= layouts[unit].valid;
	set_count(pmu, unit, unit == IBS_OP ? pmu_random(pmu, RANDOM_COUNT) :
					      period_of(*ctl, unit));
	restart(pmu, unit);
	return is_sample;
}

/*
 * The valid bit and the interrupt come together. If the bit showed first, the
 * driver could take the sample in another's NMI, and ours would be unknown.
 */
bool ibs_retire(struct amd_pmu *pmu)
{
	bool has_sample = false;

	for (enum ibs_unit unit = 0; unit < NR_IBS_UNITS; unit++) {
		if (pmu->ibs.samplers[unit].state == IBS_TAGGED)
			has_sample |= retire(pmu, unit);
	}
	if (!has_sample || pmu->ibs.eilvt[0] != LVT_NMI)
		return false;

	BQL_LOCK_GUARD();
	cpu_interrupt(env_cpu(pmu->env), CPU_INTERRUPT_NMI);
	return true;
}
