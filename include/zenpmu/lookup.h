/* SPDX-License-Identifier: GPL-2.0 */
/* Finding other drivers' PMUs, of which the core exports no list. May sleep. */
#ifndef ZENPMU_LOOKUP_H
#define ZENPMU_LOOKUP_H

#include <linux/perf_event.h>

/* The others need this. */
int __init zenpmu_lookup_init(void);

/* By its name in sysfs, or NULL. No reference is taken. */
struct pmu *zenpmu_lookup_pmu(const char *name);

/* The PMU of a PERF_COUNT_SW_* event, or an ERR_PTR. */
struct pmu *zenpmu_lookup_software_pmu(u64 config);

/* Whether the core writes @event's samples to a ring that runs forward. */
bool zenpmu_lookup_has_default_output(const struct perf_event *event);

/* Whether it is in the kernel's own image, and so valid for ever. */
bool zenpmu_lookup_is_built_in(const void *address);

#endif
