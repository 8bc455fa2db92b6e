// SPDX-License-Identifier: GPL-2.0
/* A vCPU's PMU: its creation, its reset, and its part in a snapshot. */
#include "model.h"
#include "migration/vmstate.h"

/* Only the binary that saved a snapshot loads it, so plain bytes will do. */
static const VMStateDescription registers_state = {
	.name = "amd-pmu",
	.fields = (const VMStateField[]) {
		VMSTATE_BUFFER_UNSAFE(counters, struct amd_pmu, 0,
				      sizeof(struct amd_pmu) -
				      offsetof(struct amd_pmu, counters)),
		VMSTATE_END_OF_LIST()
	},
};

static const VMStateDescription clocks_state = {
	.name = "amd-pmu-clocks",
	.fields = (const VMStateField[]) {
		VMSTATE_UINT64_ARRAY(amd_pmu_retired, CPUX86State, NR_MODES),
		VMSTATE_INT64(amd_pmu_countdown, CPUX86State),
		VMSTATE_UINT32(amd_pmu_recording, CPUX86State),
		VMSTATE_END_OF_LIST()
	},
};

static struct amd_pmu *create(CPUState *cs)
{
	struct amd_pmu *pmu = g_new0(struct amd_pmu, 1);

	pmu->env = cpu_env(cs);
	pmu->env->amd_pmu = pmu;
	pmu_init_interrupts(pmu);
	vmstate_register(NULL, cs->cpu_index, &registers_state, pmu);
	vmstate_register(NULL, cs->cpu_index, &clocks_state, pmu->env);
	return pmu;
}

/* Also INIT and the wake-up from S3. Only the clocks and tallies live on. */
void amd_pmu_reset(CPUState *cs)
{
	struct amd_pmu *pmu = pmu_of(cs) ?: create(cs);

	memset(pmu->counters, 0, sizeof(pmu->counters));
	pmu->global_ctl = MAKE_64BIT_MASK(0, NR_COUNTERS);
	pmu->global_status = 0;
	pmu->in_flight = 0;
	memset(&pmu->lbr, 0, sizeof(pmu->lbr));
	lbr_update(pmu);
	ibs_reset(pmu);
	pmu_arm(pmu);
}
