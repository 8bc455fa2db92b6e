/* SPDX-License-Identifier: GPL-2.0 */
/* Ownership of the counters, from the first event to the last. May sleep. */
#ifndef ZENPMU_CLAIM_H
#define ZENPMU_CLAIM_H

#include <linux/types.h>

/* -EBUSY: another driver has them. Other errors have been logged. */
int zenpmu_claim_get(bool sampling);
void zenpmu_claim_put(void);

#endif
