/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU as the perf core sees it. */
#ifndef ZENPMU_PMU_H
#define ZENPMU_PMU_H

#include <linux/perf_event.h>

extern struct pmu zenpmu_pmu;

int zenpmu_pmu_register(void);
void zenpmu_pmu_unregister(void);

#endif
