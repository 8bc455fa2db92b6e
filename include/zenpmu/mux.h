/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The length of the slices in which the perf core rotates groups. Call on the
 * CPU itself, with interrupts off.
 */
#ifndef ZENPMU_MUX_H
#define ZENPMU_MUX_H

#include <linux/perf_event.h>

/* A group does not fit, so rotation is due: draws the next slice's length. */
void zenpmu_mux_vary(struct pmu *pmu);

/* Puts the core's own interval back. */
void zenpmu_mux_restore(void);

/* From a hold until its release, this CPU does not rotate. They nest. */
void zenpmu_mux_hold(struct pmu *pmu);
void zenpmu_mux_release(struct pmu *pmu);

/* From any CPU, before @pmu is unregistered. */
void zenpmu_mux_exit(struct pmu *pmu);

#endif
