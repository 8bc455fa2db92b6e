/* SPDX-License-Identifier: GPL-2.0 */
/* How long an unprivileged user may have the system-call probe held. */
#ifndef ZENPMU_ALLOWANCE_H
#define ZENPMU_ALLOWANCE_H

#include <linux/uidgid.h>

/*
 * Returns whether @uid may have it for the next @span jiffies, and charges for
 * those that are not paid yet. For the poller alone: it has no lock.
 */
bool zenpmu_allowance_spend(kuid_t uid, unsigned long span);

#endif
