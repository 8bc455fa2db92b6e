/* SPDX-License-Identifier: GPL-2.0 */
/* Primary mode: standing in for an in-tree driver that is not there. */
#ifndef ZENPMU_GENERIC_H
#define ZENPMU_GENERIC_H

#include <linux/perf_event.h>

/* Whether the name "cpu" and PERF_TYPE_RAW are free. Says why not. Sleeps. */
int zenpmu_generic_check_vacancy(void);

/* Whether it is a generic hardware or cache event, and ours to serve. */
bool zenpmu_generic_serves(const struct perf_event_attr *attr);

/* EINVAL for an id beyond perf's lists, ENOENT for one that this CPU lacks. */
int zenpmu_generic_decode(const struct perf_event_attr *attr, u64 *config);

#endif
