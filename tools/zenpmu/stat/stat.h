/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of "zenpmu stat". */
#ifndef ZENPMU_STAT_H
#define ZENPMU_STAT_H

#include "../lib/driver.h"
#include "../lib/measure.h"

/* names.c: the user's list of events, with bare names sent to zenpmu. */
const char *names_for_perf(const char *list);
/* The way back: perf's name for an event, as the user spelt it. */
const char *name_for_user(const char *name);
/* Its terms as a zen_ name, or "" if its PMU is not ours. */
const char *name_in_catalog(const char *name);

/*
 * margin.c: half the width of the 95% interval of @event's scaled count, from
 * the @lines of the driver's "events" file. 0 if the count is exact; NAN if
 * the driver's figures are missing or too few.
 */
double margin_of(const struct event *event, json_object *lines);
/* Add "slices" and "longest_gap_ns". */
void margin_describe(json_object *to, const struct event *event,
		     json_object *lines);

/* ratios.c: add "ratios" to a report that has the "events" of @result. */
void add_ratios(json_object *report, const struct recording *result);

#endif
