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

/* The report's entry for the first @name that counts in the modes of @top. */
static json_object *find_partner(json_object *report,
				 const struct recording *result,
				 const struct event *top, const char *name)
{
	const struct event *event;
	size_t index = 0;

	for (event = result->events; event; event = event->next) {
		if (!strcmp(name_in_catalog(event->name), name) &&
		    same_modes(&event->attr, &top->attr))
			return get_item(report, "events", index);
		index++;
	}
	return NULL;
}

/* The errors may be correlated either way, so they are added in full. */
static void add_ratio(json_object *list, const char *name, json_object *top,
		      json_object *bottom)
{
	double divisor = get_real(bottom, "count");
	double value = get_real(top, "count") / divisor;
	double error = get_real(top, "margin") +
		       value * get_real(bottom, "margin");
	json_object *entry;

	if (!isfinite(value))
		return;
	entry = append_object(list);
	put_text(entry, "name", name);
	put_real(entry, "value", value);
	put_real(entry, "margin", error / divisor);
	put_text(entry, "numerator", get_text(top, "name"));
	put_text(entry, "denominator", get_text(bottom, "name"));
}

void add_ratios(json_object *report, const struct recording *result)
{
	json_object *list = put_array(report, "ratios"), *top;
	const struct ratio *ratio;
	const struct event *event;
	size_t index = 0;

	for (event = result->events; event; event = event->next) {
		top = get_item(report, "events", index++);
		for (ratio = ratios; ratio->name; ratio++)
			if (!strcmp(name_in_catalog(event->name), ratio->top))
				add_ratio(list, ratio->name, top,
					  find_partner(report, result, event,
						       ratio->bottom));
	}
}
