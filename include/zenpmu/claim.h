/* SPDX-License-Identifier: GPL-2.0 */
/* Ownership of the counters, from the first event to the last. May sleep. */
#ifndef ZENPMU_CLAIM_H
#define ZENPMU_CLAIM_H

#include <linux/types.h>

/*
 * -EBUSY: another driver has them, or we do not and @may_take is false. Other
 * errors have been logged: the hardware cannot do what @ctl asks.
 */
int zenpmu_claim_get(bool may_take, u64 ctl);
void zenpmu_claim_put(void);

#endif
