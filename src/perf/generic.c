// SPDX-License-Identifier: GPL-2.0
/* Standing in for "cpu": perf's generic events, and whether its place is free. */
#include <linux/nospec.h>

#include <zenpmu/catalog.h>
#include <zenpmu/generic.h>
#include <zenpmu/lookup.h>
#include <zenpmu/params.h>

static const char * const hardware[PERF_COUNT_HW_MAX] = {
	[PERF_COUNT_HW_CPU_CYCLES]		= "zen_cycles",
	[PERF_COUNT_HW_INSTRUCTIONS]		= "zen_instructions",
	[PERF_COUNT_HW_CACHE_REFERENCES]	= "zen_cache_references",
	[PERF_COUNT_HW_CACHE_MISSES]		= "zen_cache_misses",
	[PERF_COUNT_HW_BRANCH_INSTRUCTIONS]	= "zen_branches",
	[PERF_COUNT_HW_BRANCH_MISSES]		= "zen_branch_misses",
	[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND]	= "zen_stalled_cycles_frontend",
	[PERF_COUNT_HW_STALLED_CYCLES_BACKEND]	= "zen_stalled_cycles_backend",
	[PERF_COUNT_HW_REF_CPU_CYCLES]		= "zen_ref_cycles",
};

/* As in mainline, a TLB's "accesses" are those that miss its first level. */
static const struct {
	u8 cache, op;
	const char *result[PERF_COUNT_HW_CACHE_RESULT_MAX];	/* access, miss */
} caches[] = {
	{ PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_OP_READ,
	  { "zen_l1d_accesses", "zen_l1d_misses" } },
	{ PERF_COUNT_HW_CACHE_L1D, PERF_COUNT_HW_CACHE_OP_PREFETCH,
	  { "zen_l1d_prefetch_fills" } },
	{ PERF_COUNT_HW_CACHE_L1I, PERF_COUNT_HW_CACHE_OP_READ,
	  { "zen_l1i_tag_accesses", "zen_l1i_misses" } },
	{ PERF_COUNT_HW_CACHE_DTLB, PERF_COUNT_HW_CACHE_OP_READ,
	  { "zen_dtlb_l1_misses", "zen_dtlb_walks" } },
	{ PERF_COUNT_HW_CACHE_ITLB, PERF_COUNT_HW_CACHE_OP_READ,
	  { "zen_itlb_l2_hits", "zen_itlb_walks" } },
	{ PERF_COUNT_HW_CACHE_BPU, PERF_COUNT_HW_CACHE_OP_READ,
	  { "zen_branches", "zen_branch_misses" } },
};

/* These two return NULL for an event that no Zen has. */
static const char *zenpmu_generic_hardware_name(u64 id)
{
	if (id >= PERF_COUNT_HW_MAX)
		return ERR_PTR(-EINVAL);
	return hardware[array_index_nospec(id, PERF_COUNT_HW_MAX)];
}

static const char *zenpmu_generic_cache_name(u64 id)
{
	u8 cache = id, op = id >> 8;
	u64 result = id >> 16;
	unsigned int i;

	if (cache >= PERF_COUNT_HW_CACHE_MAX || op >= PERF_COUNT_HW_CACHE_OP_MAX ||
	    result >= PERF_COUNT_HW_CACHE_RESULT_MAX)
		return ERR_PTR(-EINVAL);
	for (i = 0; i < ARRAY_SIZE(caches); i++) {
		if (caches[i].cache == cache && caches[i].op == op)
			return caches[i].result[!!result];
	}
	return NULL;
}

bool zenpmu_generic_serves(const struct perf_event_attr *attr)
{
	return zenpmu_params.primary && (attr->type == PERF_TYPE_HARDWARE ||
					 attr->type == PERF_TYPE_HW_CACHE);
}

int zenpmu_generic_decode(const struct perf_event_attr *attr, u64 *config)
{
	const char *name = attr->type == PERF_TYPE_HARDWARE ?
				   zenpmu_generic_hardware_name(attr->config) :
				   zenpmu_generic_cache_name(attr->config);
	const struct zenpmu_named_event *row;

	if (IS_ERR(name))
		return PTR_ERR(name);
	row = name ? zenpmu_catalog_find(name) : NULL;
	if (!row)
		return -ENOENT;
	*config = zenpmu_catalog_config(row);
	return 0;
}

/* Registering a PMU with a type that is taken would make the core warn. */
int zenpmu_generic_check_vacancy(void)
{
	if (!zenpmu_lookup_pmu("cpu"))
		return 0;
	pr_err("primary=1 is refused: the cpu driver is present; boot with initcall_blacklist=init_hw_perf_events\n");
	return -EBUSY;
}
