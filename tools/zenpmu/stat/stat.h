/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of "zenpmu stat". */
#ifndef ZENPMU_STAT_H
#define ZENPMU_STAT_H

#include "../lib/driver.h"
#include "../measure/measure.h"

/* names.c: the user's list of events, with bare names sent to zenpmu. */
const char *names_for_perf(const char *list);
/* The way back: perf's name for an event, as the user spelt it. */
const char *name_for_user(const char *name);
/* Its terms as a zen_ name, or "" if its PMU is neither ours nor cpu. */
const char *name_in_catalog(const char *name);

/* ratios.c: add "ratios" to a report that has the "events" of @counts. */
void add_ratios(json_object *report, const struct count *counts, size_t number);

#endif
