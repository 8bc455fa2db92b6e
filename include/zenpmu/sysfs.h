/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's format/, events/ and caps/, as this CPU and `names` make them. */
#ifndef ZENPMU_SYSFS_H
#define ZENPMU_SYSFS_H

#include <linux/sysfs.h>

/* NULL without memory. Free them after the PMU is unregistered. */
const struct attribute_group **zenpmu_sysfs_create(void);
void zenpmu_sysfs_free(void);

#endif
