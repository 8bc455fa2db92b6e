/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What hooks.patch makes QEMU call. All but amd_pmu_reset() run on the thread
 * of the vCPU concerned.
 */
#ifndef AMD_PMU_HOOKS_H
#define AMD_PMU_HOOKS_H

/* In a block's cflags: it reports each instruction and access, for IBS. */
#define CF_AMD_PMU_TRACED	0x00080000

/* The bit of LBR_SELECT that suppresses each. */
enum amd_pmu_branch {
	AMD_PMU_NO_BRANCH,
	AMD_PMU_CONDITIONAL = 1 << 2,
	AMD_PMU_CALL = 1 << 3,
	AMD_PMU_INDIRECT_CALL = 1 << 4,
	AMD_PMU_RETURN = 1 << 5,
	AMD_PMU_INDIRECT_JUMP = 1 << 6,
	AMD_PMU_JUMP = 1 << 7,
	AMD_PMU_FAR = 1 << 8,
};

struct TCGTemp;

void amd_pmu_reset(CPUState *cs);

/* Emit the code that charges a block, and refund what it did not finish. */
void amd_pmu_gen_block(uint32_t tb_flags, int insns);
void amd_pmu_refund(CPUState *cs, uint32_t tb_flags, int insns);
/* Emit the code that reports an access to memory, if the block is traced. */
void amd_pmu_gen_access(struct TCGTemp *address, bool is_store);
bool amd_pmu_has_lbr(void);

/* These take their operands from the vCPU's registers; @ra is for faults. */
void amd_pmu_cpuid(CPUState *cs, uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
		   uint32_t *edx);
void amd_pmu_rdpmc(CPUState *cs, uintptr_t ra);
/* False if the MSR is none of the PMU's. */
bool amd_pmu_rdmsr(CPUState *cs, uintptr_t ra);
bool amd_pmu_wrmsr(CPUState *cs, uintptr_t ra);

/* The local APIC's extended LVT @n. False if there is none. */
bool amd_pmu_read_eilvt(CPUState *cs, unsigned int n, uint32_t *value);
bool amd_pmu_write_eilvt(CPUState *cs, unsigned int n, uint32_t value);

/* Just before the vCPU enters the handler of an interrupt or an exception. */
void amd_pmu_interrupted(CPUState *cs);
void amd_pmu_lvtpc_written(CPUState *cs);
void amd_pmu_nmi_taken(CPUState *cs);

#endif /* AMD_PMU_HOOKS_H */
