/* SPDX-License-Identifier: GPL-2.0 */
/* Is this a PMU that we know? */
#ifndef ZENPMU_DETECT_H
#define ZENPMU_DETECT_H

#include <linux/init.h>

/* Fills in zenpmu_hw, or says why not. Writes no register. */
int __init zenpmu_detect(void);

#endif
