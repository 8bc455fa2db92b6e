/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a guest program talks to the PMU model, with no driver involved: a
 * private CPUID leaf. Both sides include this file.
 *
 *	in:	EAX = MODEL_LEAF, ECX = MODEL_REQUEST(...), EDX:EBX = argument
 *	out:	EAX = MODEL_DONE or MODEL_REFUSED, EDX:EBX = result
 */
#ifndef AMD_PMU_ABI_H
#define AMD_PMU_ABI_H

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MODEL_LEAF	0x4fff5a50
#define MODEL_DONE	0x656e6f64
#define MODEL_REFUSED	0x65706f6e

#define MODEL_ALL_CPUS	0xffff
#define MODEL_THIS_CPU	0xfffe

#define MODEL_REQUEST(op, item, cpu)	((op) | (item) << 8 | (cpu) << 16)

/* Rates are events per this many retired instructions. */
#define MODEL_RATE_UNIT	1000000

enum model_op {
	MODEL_OP_TALLY,
	MODEL_OP_GET,
	MODEL_OP_SET,
	MODEL_OP_RATE,
	MODEL_OP_JUMP,
	MODEL_OP_NMI,
	MODEL_OP_DIRTY,
};

/* docs/rig-model.md describes each tally and setting. */
enum model_tally {
	MODEL_RDMSR,
	MODEL_WRMSR,
	MODEL_RDPMC,
	MODEL_LVTPC,
	MODEL_OVERFLOWS,
	MODEL_PMIS,
	MODEL_LOST,
	MODEL_NMIS,
	MODEL_USER,
	MODEL_KERNEL,
	MODEL_SMM,
	MODEL_NR_TALLIES
};

enum model_setting {
	MODEL_PMU,
	MODEL_NUM_CORE_PMC,
	MODEL_DEAD,
	MODEL_SKID,
	MODEL_DELAY_NEXT,
	MODEL_LOSE_NEXT,
	MODEL_LOSE_EVERY,
	MODEL_MASK_LVTPC,
	MODEL_STATUS_JUNK,
	MODEL_COST_RDMSR,
	MODEL_COST_WRMSR,
	MODEL_COST_RDPMC,
	MODEL_COST_LVTPC,
	MODEL_SEED,
	MODEL_SKID_JITTER,
	MODEL_HASTEN_ONE_IN,
	MODEL_LOSE_ONE_IN,
	MODEL_COALESCE,
	MODEL_SMI_ONE_IN,
	MODEL_SMI_LENGTH,
	MODEL_OVERCOUNT,
	MODEL_STRICT,
	MODEL_SVM_BITS,
	MODEL_HOST_KEEPS,
	MODEL_IBS,
	MODEL_LBR,
	MODEL_CONSTANT_TSC,
	MODEL_TURN_US,
	/* What no source settles. 0 is the likelier reading. */
	MODEL_STATUS_BLOCKS,
	MODEL_STOP_CANCELS,
	MODEL_WRITE_RAISES,
	MODEL_MERGED_ODD,
	MODEL_HIDDEN_MSRS,
	MODEL_NR_SETTINGS
};

enum model_pmu {
	MODEL_PMU_NONE,
	MODEL_PMU_LEGACY,
	MODEL_PMU_CORE,
	MODEL_PMU_V2,
};

enum model_dead {
	MODEL_ALIVE,
	MODEL_DEAD_ZERO,
	MODEL_DEAD_FROZEN,
	MODEL_DEAD_SILENT,
	MODEL_DEAD_FAULT,
	MODEL_DEAD_RDPMC,
	MODEL_DEAD_GLOBALS,
	MODEL_DEAD_UPPER,
};

enum model_svm_bits {
	MODEL_SVM_BITS_STORED,
	MODEL_SVM_BITS_DROPPED,
	MODEL_SVM_BITS_FAULT,
	MODEL_SVM_BITS_FORCED,
};

enum model_merged_odd {
	MODEL_ODD_READS_UPPER,
	MODEL_ODD_READS_ZERO,
	MODEL_ODD_READS_JUNK,
};

#define MODEL_MAX_WORDS	8

struct model_setting_info {
	const char *name;
	unsigned long long max;
	const char *words[MODEL_MAX_WORDS];	/* names of the values 0..max */
};

static inline const struct model_setting_info *
model_setting_info(enum model_setting setting)
{
	static const struct model_setting_info info[MODEL_NR_SETTINGS] = {
		[MODEL_PMU] = { "pmu", MODEL_PMU_V2,
			{ "none", "legacy", "core", "v2" } },
		[MODEL_NUM_CORE_PMC] = { "num_core_pmc", 6 },
		[MODEL_DEAD] = { "dead", MODEL_DEAD_UPPER,
			{ "no", "zero", "frozen", "silent", "fault",
			  "rdpmc", "globals", "upper" } },
		[MODEL_SKID] = { "skid", 1ULL << 40 },
		[MODEL_DELAY_NEXT] = { "delay_next", 1ULL << 40 },
		[MODEL_LOSE_NEXT] = { "lose_next", ~0ULL },
		[MODEL_LOSE_EVERY] = { "lose_every", ~0ULL },
		[MODEL_MASK_LVTPC] = { "mask_lvtpc", 1 },
		[MODEL_STATUS_JUNK] = { "status_junk", ~0ULL },
		[MODEL_COST_RDMSR] = { "cost_rdmsr", 1000000 },
		[MODEL_COST_WRMSR] = { "cost_wrmsr", 1000000 },
		[MODEL_COST_RDPMC] = { "cost_rdpmc", 1000000 },
		[MODEL_COST_LVTPC] = { "cost_lvtpc", 1000000 },
		[MODEL_SEED] = { "seed", UINT32_MAX },
		[MODEL_SKID_JITTER] = { "skid_jitter", 1ULL << 40 },
		[MODEL_HASTEN_ONE_IN] = { "hasten_one_in", UINT32_MAX },
		[MODEL_LOSE_ONE_IN] = { "lose_one_in", UINT32_MAX },
		[MODEL_COALESCE] = { "coalesce", 1 },
		[MODEL_SMI_ONE_IN] = { "smi_one_in", UINT32_MAX },
		[MODEL_SMI_LENGTH] = { "smi_length", 1000000000 },
		[MODEL_OVERCOUNT] = { "overcount", 1000 },
		[MODEL_STRICT] = { "strict", 1 },
		[MODEL_SVM_BITS] = { "svm_bits", MODEL_SVM_BITS_FORCED,
			{ "stored", "dropped", "fault", "forced" } },
		[MODEL_HOST_KEEPS] = { "host_keeps", 6 },
		[MODEL_IBS] = { "ibs", 1 },
		[MODEL_LBR] = { "lbr", 1 },
		[MODEL_CONSTANT_TSC] = { "constant_tsc", 1 },
		[MODEL_TURN_US] = { "turn_us", 1000000 },
		[MODEL_STATUS_BLOCKS] = { "status_blocks", 1 },
		[MODEL_STOP_CANCELS] = { "stop_cancels", 1 },
		[MODEL_WRITE_RAISES] = { "write_raises", 1 },
		[MODEL_MERGED_ODD] = { "merged_odd", MODEL_ODD_READS_JUNK,
			{ "upper", "zero", "junk" } },
		[MODEL_HIDDEN_MSRS] = { "hidden_msrs", 1 },
	};

	return &info[setting];
}

/* These two return 0 and the value that @text spells or names, or -1. */
static inline int model_parse_number(const char *text, uint64_t *value)
{
	char *end;

	errno = 0;
	*value = strtoull(text, &end, 0);
	return errno || *end || *text < '0' || *text > '9' ? -1 : 0;
}

static inline int model_parse_value(enum model_setting setting,
				    const char *text, uint64_t *value)
{
	const struct model_setting_info *info = model_setting_info(setting);

	for (*value = 0; *value < MODEL_MAX_WORDS; ++*value) {
		if (info->words[*value] && !strcmp(info->words[*value], text))
			return 0;
	}
	return model_parse_number(text, value) || *value > info->max ? -1 : 0;
}

#endif /* AMD_PMU_ABI_H */
