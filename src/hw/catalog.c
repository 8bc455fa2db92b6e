// SPDX-License-Identifier: GPL-2.0
/*
 * The named events. Names are an interface: add, but never rename. Ours begin
 * with zen_ and have no dashes, so that no perf takes them for its own.
 */
#include <linux/string.h>

#include <zenpmu/catalog.h>

/* Name, event, unit mask, and the first and last Zen generation. */
const struct zenpmu_named_event zenpmu_catalog[] = {
	/* Every Zen has these, so a model that we do not know gets them too. */
	{ "zen_cycles",				0x076, 0x00, 0, 6 },
	{ "zen_instructions",			0x0c0, 0x00, 0, 6 },
	{ "zen_branches",			0x0c2, 0x00, 0, 6 },
	{ "zen_branch_misses",			0x0c3, 0x00, 0, 6 },

	/* The rest of perf's generic events. The cache is the L2. */
	{ "zen_cache_references",		0x060, 0xff, 1, 6 },
	{ "zen_cache_misses",			0x064, 0x09, 1, 6 },
	{ "zen_stalled_cycles_frontend",	0x087, 0x02, 1, 1 },
	{ "zen_stalled_cycles_frontend",	0x0a9, 0x00, 2, 6 },
	{ "zen_stalled_cycles_backend",		0x087, 0x01, 1, 1 },
	{ "zen_ref_cycles",			0x120, 0x01, 4, 6 },

	/* Retirement */
	{ "zen_ops",				0x0c1, 0x00, 1, 6 },
	{ "zen_ops_microcoded",			0x1c2, 0x00, 4, 6 },
	{ "zen_branches_taken",			0x0c4, 0x00, 1, 6 },
	{ "zen_branches_taken_mispredicted",	0x0c5, 0x00, 1, 6 },
	{ "zen_branches_conditional",		0x0d1, 0x00, 1, 6 },
	{ "zen_branches_indirect_mispredicted",	0x0ca, 0x00, 1, 6 },
	{ "zen_far_transfers",			0x0c6, 0x00, 1, 6 },
	{ "zen_returns",			0x0c8, 0x00, 1, 6 },
	{ "zen_returns_mispredicted",		0x0c9, 0x00, 1, 6 },
	{ "zen_divider_busy",			0x0d3, 0x00, 1, 6 },
	{ "zen_divides",			0x0d4, 0x00, 1, 6 },

	/* Floating point. Event 0x003 takes a pair of counters. */
	{ "zen_flops",				0x003, 0xff, 1, 3 },
	{ "zen_flops",				0x003, 0x1f, 4, 4 },
	{ "zen_flops",				0x003, 0x0f, 5, 6 },
	{ "zen_flops_add",			0x003, 0x11, 1, 1 },
	{ "zen_flops_add",			0x003, 0x01, 2, 6 },
	{ "zen_flops_mul",			0x003, 0x22, 1, 1 },
	{ "zen_flops_mul",			0x003, 0x02, 2, 6 },
	{ "zen_flops_div",			0x003, 0x44, 1, 1 },
	{ "zen_flops_div",			0x003, 0x04, 2, 6 },
	{ "zen_flops_fma",			0x003, 0x88, 1, 1 },
	{ "zen_flops_fma",			0x003, 0x08, 2, 6 },
	{ "zen_fp_ops",				0x008, 0x3f, 4, 6 },

	/* Loads, stores and the L1 data cache */
	{ "zen_loads",				0x029, 0x01, 1, 6 },
	{ "zen_stores",				0x029, 0x02, 1, 6 },
	{ "zen_load_stores",			0x029, 0x04, 1, 6 },
	{ "zen_l1d_accesses",			0x029, 0x07, 1, 6 },
	{ "zen_store_forwards",			0x035, 0x00, 1, 6 },
	{ "zen_bus_locks",			0x025, 0x01, 1, 6 },
	{ "zen_misaligned_accesses",		0x047, 0x00, 1, 2 },
	{ "zen_misaligned_accesses",		0x047, 0x03, 3, 6 },
	{ "zen_l1d_misses",			0x060, 0xc8, 1, 2 },
	{ "zen_l1d_misses",			0x060, 0xe8, 3, 4 },
	{ "zen_l1d_misses",			0x060, 0xe0, 5, 6 },
	{ "zen_l1d_demand_fills",		0x043, 0x5b, 2, 2 },
	{ "zen_l1d_demand_fills",		0x043, 0x5f, 3, 3 },
	{ "zen_l1d_demand_fills",		0x043, 0xdf, 4, 6 },
	{ "zen_l1d_fills",			0x044, 0x5f, 3, 3 },
	{ "zen_l1d_fills",			0x044, 0xdf, 4, 6 },
	{ "zen_l1d_prefetch_fills",		0x05a, 0x5b, 2, 2 },
	{ "zen_l1d_prefetch_fills",		0x05a, 0x5f, 3, 3 },
	{ "zen_l1d_prefetch_fills",		0x05a, 0xdf, 4, 6 },
	{ "zen_miss_buffer_demand",		0x041, 0x03, 1, 2 },
	{ "zen_miss_buffer_demand",		0x041, 0x3f, 3, 4 },
	{ "zen_miss_buffer_demand",		0x041, 0x07, 5, 6 },
	{ "zen_miss_buffer_prefetch",		0x041, 0x08, 1, 2 },
	{ "zen_miss_buffer_prefetch",		0x041, 0x40, 3, 4 },
	{ "zen_miss_buffer_prefetch",		0x041, 0x08, 5, 6 },

	/* The front end. Events 0x080 and 0x081 count wrongly on every Zen. */
	{ "zen_l1i_misses",			0x060, 0x10, 1, 6 },
	{ "zen_l1i_fills_from_l2",		0x082, 0x00, 1, 6 },
	{ "zen_l1i_fills_from_beyond",		0x083, 0x00, 1, 6 },
	{ "zen_l1i_tag_accesses",		0x18e, 0x1f, 3, 5 },
	{ "zen_l1i_tag_misses",			0x18e, 0x18, 3, 5 },
	{ "zen_op_cache_accesses",		0x28f, 0x07, 3, 6 },
	{ "zen_op_cache_misses",		0x28f, 0x04, 3, 6 },
	{ "zen_decoder_redirects",		0x091, 0x00, 1, 6 },
	{ "zen_ops_dispatched",			0x0aa, 0x03, 1, 2 },
	{ "zen_ops_dispatched",			0x0aa, 0x07, 4, 6 },

	/* The L2 cache */
	{ "zen_l2_requests",			0x060, 0xf9, 1, 4 },
	{ "zen_l2_requests",			0x060, 0xf1, 5, 6 },
	{ "zen_l2_hits",			0x064, 0xf6, 1, 6 },
	{ "zen_l2_instruction_misses",		0x064, 0x01, 1, 6 },
	{ "zen_l2_data_misses",			0x064, 0x08, 1, 6 },
	{ "zen_l2_fills",			0x165, 0xde, 5, 6 },
	{ "zen_l2_prefetch_l2_hits",		0x070, 0xff, 1, 6 },
	{ "zen_l2_prefetch_l3_hits",		0x071, 0xff, 1, 6 },
	{ "zen_l2_prefetch_misses",		0x072, 0xff, 1, 6 },

	/* TLBs */
	{ "zen_dtlb_l1_misses",			0x045, 0xff, 1, 6 },
	{ "zen_dtlb_walks",			0x045, 0xf0, 1, 6 },
	{ "zen_dtlb_walks_4k",			0x045, 0x10, 1, 6 },
	{ "zen_dtlb_walks_2m",			0x045, 0x40, 1, 6 },
	{ "zen_dtlb_walks_1g",			0x045, 0x80, 1, 6 },
	{ "zen_itlb_l2_hits",			0x084, 0x00, 1, 6 },
	{ "zen_itlb_walks",			0x085, 0x07, 1, 2 },
	{ "zen_itlb_walks",			0x085, 0x0f, 3, 6 },
	{ "zen_tlb_flushes",			0x078, 0xdf, 1, 2 },
	{ "zen_tlb_flushes",			0x078, 0xff, 3, 6 },

	/* Interrupts */
	{ "zen_smis",				0x02b, 0x00, 2, 6 },
	{ "zen_interrupts",			0x02c, 0x00, 2, 6 },

	/* Top-down analysis */
	{ "zen_empty_slots_frontend",		0x1a0, 0x01, 4, 6 },
	{ "zen_empty_slots_backend",		0x1a0, 0x1e, 4, 6 },
	{ "zen_empty_slots_smt",		0x1a0, 0x60, 4, 6 },
	{ "zen_no_retire_incomplete",		0x0d6, 0x02, 4, 6 },
	{ "zen_no_retire_load",			0x0d6, 0xa2, 4, 6 },
	{ "zen_pipeline_restarts",		0x096, 0x00, 4, 4 },
	{ "zen_pipeline_restarts",		0x09f, 0x01, 5, 6 },
	{ }
};

/* A row's place is its bit in config1 (see config.h), so only append. */
const struct zenpmu_generic_event zenpmu_generic_events[] = {
	{ "cycles",			"zen_cycles" },
	{ "cpu-cycles",			"zen_cycles" },
	{ "instructions",		"zen_instructions" },
	{ "branches",			"zen_branches" },
	{ "branch-instructions",	"zen_branches" },
	{ "branch-misses",		"zen_branch_misses" },
	{ "cache-references",		"zen_cache_references" },
	{ "cache-misses",		"zen_cache_misses" },
	{ "stalled-cycles-frontend",	"zen_stalled_cycles_frontend" },
	{ "idle-cycles-frontend",	"zen_stalled_cycles_frontend" },
	{ "stalled-cycles-backend",	"zen_stalled_cycles_backend" },
	{ "idle-cycles-backend",	"zen_stalled_cycles_backend" },
	{ "ref-cycles",			"zen_ref_cycles" },
	{ }
};

/* Whether @row applies to this CPU. */
bool zenpmu_catalog_has(const struct zenpmu_named_event *row)
{
	return row->first <= zenpmu_hw.generation &&
	       row->last >= zenpmu_hw.generation;
}

/* This CPU's event of that name, or NULL. */
const struct zenpmu_named_event *zenpmu_catalog_find(const char *name)
{
	const struct zenpmu_named_event *row;

	for (row = zenpmu_catalog; row->name; row++) {
		if (zenpmu_catalog_has(row) && !strcmp(row->name, name))
			return row;
	}
	return NULL;
}

u64 zenpmu_catalog_config(const struct zenpmu_named_event *row)
{
	return (u64)(row->event >> 8) << 32 | row->umask << 8 |
	       (row->event & 0xff);
}
