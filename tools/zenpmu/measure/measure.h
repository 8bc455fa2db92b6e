/* SPDX-License-Identifier: GPL-2.0 */
/* Counting by way of "perf stat": what stat and topdown share. */
#ifndef ZENPMU_MEASURE_H
#define ZENPMU_MEASURE_H

#include "count.h"
#include "options.h"

/*
 * There is a report for each interval and cgroup. It comes with "warnings",
 * "command_status", "time", "cgroup" and "runs".
 */
struct reporter {
	/* The counts are in the order of the events. */
	void (*describe)(json_object *report, const struct count *counts,
			 size_t number);
	void (*print)(FILE *out, json_object *report);
};

enum status measure(const struct target *target, const char *events,
		    const struct reporter *reporter);

/* The time and the cgroup, as the start of a line; "" for the only report. */
const char *report_label(json_object *report);
/* The half width of a ratio. The errors may be correlated, so they add in full. */
double ratio_margin(const struct count *top, const struct count *bottom);
/* The warning no_margin, if one of the counts needs it. */
void warn_of_margins(json_object *report, const struct count *counts,
		     size_t number);

#endif
