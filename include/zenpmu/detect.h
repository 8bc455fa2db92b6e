/* SPDX-License-Identifier: GPL-2.0 */
/* Is this a PMU that we know, and is it real? */
#ifndef ZENPMU_DETECT_H
#define ZENPMU_DETECT_H

#include <linux/init.h>
#include <linux/types.h>

/* Fills in zenpmu_hw, or says why not. Writes no register. */
int __init zenpmu_detect(void);

/*
 * Can the PMU do what the control value @ctl asks? Says why not. The caller
 * holds the reservation; @idle says that no event is open, so that the hardware
 * may be tried. Sleeps.
 */
int zenpmu_selftest(bool idle, u64 ctl);

/*
 * Why this CPU's PMU does not count, or NULL if it does. It clobbers the
 * registers. Call with preemption off.
 */
const char *zenpmu_selftest_counting(void);

#endif
