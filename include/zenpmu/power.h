/* SPDX-License-Identifier: GPL-2.0 */
/* CPU hotplug and system suspend, after which the registers cannot be trusted. */
#ifndef ZENPMU_POWER_H
#define ZENPMU_POWER_H

int zenpmu_power_init(void);
void zenpmu_power_exit(void);

#endif
