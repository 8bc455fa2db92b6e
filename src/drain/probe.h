/* SPDX-License-Identifier: GPL-2.0 */
/* The probe on the reader's system calls. */
#ifndef ZENPMU_PROBE_H
#define ZENPMU_PROBE_H

#include <linux/types.h>

/* For the poller alone. It may sleep. */
void zenpmu_probe_set(bool on);

void zenpmu_probe_init(void);
void zenpmu_probe_exit(void);

#endif
