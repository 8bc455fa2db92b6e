/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What hooks.patch makes QEMU call. All but amd_pmu_reset() run on the thread
 * of the vCPU concerned.
 */
#ifndef AMD_PMU_HOOKS_H
#define AMD_PMU_HOOKS_H

void amd_pmu_reset(CPUState *cs);

/* Emit the code that charges a block, and refund what it did not finish. */
void amd_pmu_gen_block(uint32_t tb_flags, int insns);
void amd_pmu_refund(CPUState *cs, uint32_t tb_flags, int insns);

/* These take their operands from the vCPU's registers; @ra is for faults. */
void amd_pmu_cpuid(CPUState *cs, uint32_t *eax, uint32_t *ebx, uint32_t *ecx,
		   uint32_t *edx);
void amd_pmu_rdpmc(CPUState *cs, uintptr_t ra);
/* False if the MSR is none of the PMU's. */
bool amd_pmu_rdmsr(CPUState *cs, uintptr_t ra);
bool amd_pmu_wrmsr(CPUState *cs, uintptr_t ra);

void amd_pmu_lvtpc_written(CPUState *cs);
void amd_pmu_nmi_taken(CPUState *cs);

#endif /* AMD_PMU_HOOKS_H */
