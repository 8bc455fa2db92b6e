// SPDX-License-Identifier: GPL-2.0
/*
 * The clocks of retired instructions: the only part of the model that runs for
 * every translation block.
 *
 * A block is charged whole on entry, and refunded if a fault cuts it short.
 * Counters never see a charge that may yet be refunded: the alarm looks only at
 * earlier blocks, and an instruction that touches the PMU ends its block.
 */
#include "model.h"
#include "exec/exec-all.h"
#include "exec/helper-proto.h"
#include "exec/translation-block.h"
#include "tcg/tcg-op.h"
#include "exec/helper-gen.h"

_Static_assert(sizeof_field(CPUX86State, amd_pmu_retired) ==
	       NR_MODES * sizeof(uint64_t), "hooks.patch needs a clock a mode");

static void charge(CPUX86State *env, unsigned int mode, int64_t insns)
{
	env->amd_pmu_retired[mode] += insns;
	env->amd_pmu_countdown -= insns;
}

static TCGv_i64 gen_add_to_field(size_t offset, int64_t amount)
{
	TCGv_i64 sum = tcg_temp_new_i64();

	tcg_gen_ld_i64(sum, tcg_env, offset);
	tcg_gen_addi_i64(sum, sum, amount);
	tcg_gen_st_i64(sum, tcg_env, offset);
	return sum;
}

static bool is_traced(void)
{
	return tb_cflags(tcg_ctx->gen_tb) & CF_AMD_PMU_TRACED;
}

void amd_pmu_gen_block(uint32_t tb_flags, int insns)
{
	unsigned int mode = mode_of(tb_flags);
	TCGLabel *not_yet = gen_new_label();
	TCGv_i64 countdown;

	gen_add_to_field(offsetof(CPUX86State, amd_pmu_retired[mode]), insns);
	countdown = gen_add_to_field(offsetof(CPUX86State, amd_pmu_countdown),
				     -insns);
	if (!is_traced())
		tcg_gen_brcondi_i64(TCG_COND_GT, countdown, -insns, not_yet);
	gen_helper_amd_pmu_alarm(tcg_env, tcg_constant_i32(insns),
				 tcg_constant_i32(tb_cflags(tcg_ctx->gen_tb)));
	gen_set_label(not_yet);
}

void amd_pmu_gen_access(TCGTemp *address, bool is_store)
{
	if (is_traced())
		gen_helper_amd_pmu_access(tcg_env, temp_tcgv_i64(address),
					  tcg_constant_i32(is_store));
}

void amd_pmu_refund(CPUState *cs, uint32_t tb_flags, int insns)
{
	charge(cpu_env(cs), mode_of(tb_flags), -insns);
}

/* The countdown ran out before this block, of which nothing has run yet. */
void helper_amd_pmu_alarm(CPUX86State *env, uint32_t insns, uint32_t cflags)
{
	struct amd_pmu *pmu = env->amd_pmu;
	uint64_t interrupts = pmu->tallies[MODEL_PMIS];
	unsigned int mode = mode_of(env->hflags);
	bool has_sample, needs_trace;
	CPUState *cs = env_cpu(env);

	charge(env, mode, -(int64_t)insns);
	pmu_settle(pmu);
	has_sample = ibs_retire(pmu);
	needs_trace = ibs_begin_block(pmu, insns);
	pmu_arm(pmu);
	charge(env, mode, insns);

	/* Take the interrupt here, and not one block further on. */
	if (has_sample || pmu->tallies[MODEL_PMIS] != interrupts)
		cpu_loop_exit_restore(cs, GETPC());
	if (needs_trace && !(cflags & CF_AMD_PMU_TRACED)) {
		cs->cflags_next_tb = cflags | CF_AMD_PMU_TRACED;
		cpu_loop_exit_restore(cs, GETPC());
	}
}
