/* SPDX-License-Identifier: GPL-2.0 */
/* Is this a PMU that we know, and is it real? */
#ifndef ZENPMU_DETECT_H
#define ZENPMU_DETECT_H

#include <linux/init.h>
#include <linux/types.h>

/* Fills in zenpmu_hw, or says why not. Writes no register. */
int __init zenpmu_detect(void);

/*
 * Can the PMU count, and sample if @sampling? Says why not. The caller holds
 * the reservation; @idle says that no event is open, so that the hardware may
 * be tried. Sleeps.
 */
int zenpmu_selftest(bool idle, bool sampling);

#endif
