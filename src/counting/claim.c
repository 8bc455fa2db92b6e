// SPDX-License-Identifier: GPL-2.0
/*
 * The reservation. The in-tree driver reserves every counter while it has any
 * event and fails if one is taken, so the two exclude each other whole.
 *
 * This runs under the core's ctx->mutex, which CPU hotplug takes too: it must
 * not take the hotplug lock.
 */
#include <linux/mutex.h>
#include <linux/smp.h>
#include <asm/nmi.h>

#include <zenpmu/claim.h>
#include <zenpmu/ledger.h>
#include <zenpmu/regs.h>
#include <zenpmu/selftest.h>
#include <zenpmu/watch.h>

static DEFINE_MUTEX(claim_lock);
static unsigned long claims;

static void unreserve(unsigned int nr_counters)
{
	while (nr_counters--) {
		release_evntsel_nmi(zenpmu_regs_ctl_msr(nr_counters));
		release_perfctr_nmi(zenpmu_regs_ctr_msr(nr_counters));
		zenpmu_hold(ZENPMU_LIVE_RESERVED, -1);
	}
}

static bool reserve_one(unsigned int idx)
{
	if (!reserve_perfctr_nmi(zenpmu_regs_ctr_msr(idx)))
		return false;
	if (!reserve_evntsel_nmi(zenpmu_regs_ctl_msr(idx))) {
		release_perfctr_nmi(zenpmu_regs_ctr_msr(idx));
		return false;
	}
	zenpmu_hold(ZENPMU_LIVE_RESERVED, 1);
	return true;
}

static int reserve(void)
{
	unsigned int idx;

	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		if (!reserve_one(idx)) {
			unreserve(idx);
			return -EBUSY;
		}
	}
	return 0;
}

int zenpmu_claim_get(bool may_take, u64 ctl)
{
	int err = 0;

	mutex_lock(&claim_lock);
	if (!claims)
		err = may_take ? reserve() : -EBUSY;
	if (!err) {
		err = zenpmu_selftest(!claims, ctl);
		if (!err)
			claims++;
		else if (!claims)
			unreserve(zenpmu_hw.nr_counters);
	}
	mutex_unlock(&claim_lock);
	return err;
}

static bool is_taken(int cpu, void *unused)
{
	return READ_ONCE(per_cpu(zenpmu_watches, cpu).taken);
}

static void hand_back(void *unused)
{
	zenpmu_watch_finish();
}

/* Not left to a worker: the in-tree driver must work as soon as we close. */
void zenpmu_claim_put(void)
{
	mutex_lock(&claim_lock);
	if (!--claims) {
		/* A CPU that went offline has tidied up on its way. */
		on_each_cpu_cond(is_taken, hand_back, NULL, true);
		unreserve(zenpmu_hw.nr_counters);
	}
	mutex_unlock(&claim_lock);
}
