// SPDX-License-Identifier: GPL-2.0
/* IPC and miss ratios, for each pair of events that was counted. */
#include <math.h>
#include <string.h>

#include "stat.h"

static const struct ratio {
	const char *name, *top, *bottom;
} ratios[] = {
	{ "ipc", "zen_instructions", "zen_cycles" },
	{ "branch_miss_ratio", "zen_branch_misses", "zen_branches" },
	{ "l2_miss_ratio", "zen_cache_misses", "zen_cache_references" },
	{ "l1d_miss_ratio", "zen_l1d_misses", "zen_l1d_accesses" },
	{ "l1i_miss_ratio", "zen_l1i_tag_misses", "zen_l1i_tag_accesses" },
	{ "op_cache_miss_ratio", "zen_op_cache_misses",
	  "zen_op_cache_accesses" },
	{ "dtlb_l2_miss_ratio", "zen_dtlb_walks", "zen_dtlb_l1_misses" },
	{}
};

static bool same_modes(const struct perf_event_attr *a,
		       const struct perf_event_attr *b)
{
	return a->exclude_user == b->exclude_user &&
	       a->exclude_kernel == b->exclude_kernel &&
	       a->exclude_host == b->exclude_host;
}

static bool is_named(const struct count *count, const char *name)
{
	return !strcmp(name_in_catalog(count->event->name), name);
}

/* With the first event that is its denominator, and counts in the same modes. */
static void add_ratio(json_object *report, const struct ratio *ratio,
		      const struct count *counts, size_t number, size_t top)
{
	json_object *entry;
	size_t bottom = 0;
	double value;

	while (bottom < number &&
	       (!is_named(&counts[bottom], ratio->bottom) ||
		!same_modes(&counts[bottom].event->attr, &counts[top].event->attr)))
		bottom++;
	value = bottom < number ? counts[top].scaled / counts[bottom].scaled : NAN;
	if (!isfinite(value))
		return;
	entry = append_object(get_value(report, "ratios"));
	put_text(entry, "name", ratio->name);
	put_real(entry, "value", value);
	put_real(entry, "margin", ratio_margin(&counts[top], &counts[bottom]));
	put_text(entry, "numerator",
		 get_text(get_item(report, "events", top), "name"));
	put_text(entry, "denominator",
		 get_text(get_item(report, "events", bottom), "name"));
}

void add_ratios(json_object *report, const struct count *counts, size_t number)
{
	const char *name;

	put_array(report, "ratios");
	for (size_t top = 0; top < number; top++) {
		name = name_in_catalog(counts[top].event->name);
		for (const struct ratio *ratio = ratios; ratio->name; ratio++)
			if (!strcmp(name, ratio->top))
				add_ratio(report, ratio, counts, number, top);
	}
}
