/* SPDX-License-Identifier: GPL-2.0 */
/* The cgroups that a command line names. perf's file does not say which is whose. */
#ifndef ZENPMU_MEASURE_CGROUPS_H
#define ZENPMU_MEASURE_CGROUPS_H

#include "../recording/recording.h"
#include "options.h"

struct cgroups {
	const char **names;	/* NULL for an event of -G's that has none */
	size_t count;
	bool is_each;
};

/* Exits if one is missing. */
struct cgroups cgroups_find(const struct target *target);
/* perf's option for them, or NULL. */
const char *cgroups_option(const struct cgroups *cgroups);
/* Exits unless perf has opened the same events for each. */
void cgroups_check(const struct cgroups *cgroups, const struct recording *rec);
/* That of an event, or NULL. */
const char *cgroups_of(const struct cgroups *cgroups, const struct recording *rec,
		       const struct event *event);

#endif
