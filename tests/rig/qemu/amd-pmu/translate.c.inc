// SPDX-License-Identifier: GPL-2.0
/* The part of the model that is included in QEMU's translator of x86 code. */
#include "amd-pmu/hooks.h"

static enum amd_pmu_branch amd_pmu_branch_of(X86GenFunc gen)
{
	if (gen == gen_Jcc || gen == gen_JCXZ || gen == gen_LOOP ||
	    gen == gen_LOOPE || gen == gen_LOOPNE)
		return AMD_PMU_CONDITIONAL;
	if (gen == gen_CALL)
		return AMD_PMU_CALL;
	if (gen == gen_CALL_m)
		return AMD_PMU_INDIRECT_CALL;
	if (gen == gen_RET)
		return AMD_PMU_RETURN;
	if (gen == gen_JMP_m)
		return AMD_PMU_INDIRECT_JUMP;
	if (gen == gen_JMP)
		return AMD_PMU_JUMP;
	if (gen == gen_SYSCALL || gen == gen_SYSRET || gen == gen_SYSENTER ||
	    gen == gen_SYSEXIT || gen == gen_IRET || gen == gen_RETF ||
	    gen == gen_CALLF || gen == gen_CALLF_m || gen == gen_JMPF ||
	    gen == gen_JMPF_m)
		return AMD_PMU_FAR;
	return AMD_PMU_NO_BRANCH;
}

/*
 * Linux switches the recorder off and on at every reschedule, which is too
 * often to translate anew. Returns the label that ends the conditional part.
 */
static TCGLabel *amd_pmu_gen_if_recording(void)
{
	TCGv_i32 recording = tcg_temp_new_i32();
	TCGLabel *end = gen_new_label();

	tcg_gen_ld_i32(recording, tcg_env,
		       offsetof(CPUX86State, amd_pmu_recording));
	tcg_gen_brcondi_i32(TCG_COND_EQ, recording, 0, end);
	return end;
}

static void amd_pmu_gen_block_start(void)
{
	TCGLabel *end;

	if (!amd_pmu_has_lbr())
		return;
	end = amd_pmu_gen_if_recording();
	gen_helper_amd_pmu_arrive(tcg_env);
	gen_set_label(end);
}

/* Ahead of the instruction's own code. */
static void amd_pmu_gen_insn(DisasContext *s, X86GenFunc gen)
{
	enum amd_pmu_branch branch = amd_pmu_branch_of(gen);
	TCGLabel *end;

	if (tb_cflags(s->base.tb) & CF_AMD_PMU_TRACED)
		gen_helper_amd_pmu_insn(tcg_env, eip_cur_tl(s), eip_next_tl(s),
					tcg_constant_i32(branch));
	if (!branch || !amd_pmu_has_lbr())
		return;
	end = amd_pmu_gen_if_recording();
	gen_helper_amd_pmu_branch(tcg_env, eip_cur_tl(s), eip_next_tl(s),
				  tcg_constant_i32(branch));
	gen_set_label(end);
}
