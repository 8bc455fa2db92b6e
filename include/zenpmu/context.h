/* SPDX-License-Identifier: GPL-2.0 */
/* The core's contexts that point to our PMU and hold no event of ours. */
#ifndef ZENPMU_CONTEXT_H
#define ZENPMU_CONTEXT_H

#include <linux/perf_event.h>

/* For the unload: returns once there is none. */
void zenpmu_context_wait_unused(const struct pmu *pmu);

#endif
