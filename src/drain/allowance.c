// SPDX-License-Identifier: GPL-2.0
/*
 * An account belongs to a user and outlasts their events, so that opening new
 * ones gains nothing, and no user can spend another's time.
 */
#include <linux/jiffies.h>
#include <linux/kernel.h>

#include "allowance.h"

#define ALLOWANCE (30 * HZ)
#define TERM (300 * HZ)
#define MAX_ACCOUNTS 64

struct account {
	kuid_t uid;
	unsigned long opened, paid_until, spent; /* in jiffies */
};

static struct account accounts[MAX_ACCOUNTS];

/* NULL if all are taken. */
static struct account *zenpmu_allowance_find(kuid_t uid, unsigned long now)
{
	struct account *account, *vacant = NULL;

	for (account = accounts; account < accounts + MAX_ACCOUNTS; account++) {
		if (!account->spent || now - account->opened >= TERM)
			vacant = vacant ?: account;
		else if (uid_eq(account->uid, uid))
			return account;
	}
	if (vacant)
		*vacant = (struct account){
			.uid = uid,
			.opened = now,
			.paid_until = now,
		};
	return vacant;
}

bool zenpmu_allowance_spend(kuid_t uid, unsigned long span)
{
	unsigned long now = jiffies;
	struct account *account = zenpmu_allowance_find(uid, now);

	if (!account || account->spent >= ALLOWANCE)
		return false;
	account->spent += min(now + span - account->paid_until, span);
	account->paid_until = now + span;
	return true;
}
