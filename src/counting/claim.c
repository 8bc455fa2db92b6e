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
#include <zenpmu/kvm.h>
#include <zenpmu/ledger.h>
#include <zenpmu/params.h>
#include <zenpmu/rdpmc.h>
#include <zenpmu/regs.h>
#include <zenpmu/selftest.h>
#include <zenpmu/watch.h>

static DEFINE_MUTEX(claim_lock);
static unsigned long claims;

static void zenpmu_claim_unreserve(unsigned int nr_counters)
{
	lockdep_assert_held(&claim_lock);
	zenpmu_rdpmc_permit();
	while (nr_counters--) {
		release_evntsel_nmi(zenpmu_regs_ctl_msr(nr_counters));
		release_perfctr_nmi(zenpmu_regs_ctr_msr(nr_counters));
		zenpmu_live_add(ZENPMU_LIVE_RESERVED, -1);
	}
}

static bool zenpmu_claim_reserve_one(unsigned int idx)
{
	if (!reserve_perfctr_nmi(zenpmu_regs_ctr_msr(idx)))
		return false;
	if (!reserve_evntsel_nmi(zenpmu_regs_ctl_msr(idx))) {
		release_perfctr_nmi(zenpmu_regs_ctr_msr(idx));
		return false;
	}
	zenpmu_live_add(ZENPMU_LIVE_RESERVED, 1);
	return true;
}

/* Both return what is in the way, or NULL once we have the counters. */
static const char *zenpmu_claim_reserve(void)
{
	unsigned int idx;

	lockdep_assert_held(&claim_lock);
	for (idx = 0; idx < zenpmu_hw.nr_counters; idx++) {
		if (!zenpmu_claim_reserve_one(idx)) {
			zenpmu_claim_unreserve(idx);
			return "the NMI watchdog, another perf user or a KVM guest holds them";
		}
	}
	if (zenpmu_rdpmc_forbid())
		return NULL;
	zenpmu_claim_unreserve(idx);
	return "another process has RDPMC";
}

static const char *zenpmu_claim_take_counters(void)
{
	unsigned int mode = READ_ONCE(zenpmu_params.counters);

	if (zenpmu_kvm_mediates_pmu())
		return "kvm_amd.enable_mediated_pmu lets guests overwrite them";
	if (claims)
		return NULL;
	if (zenpmu_params.primary || mode == ZENPMU_COUNTERS_OWN)
		return zenpmu_claim_reserve();
	if (mode == ZENPMU_COUNTERS_BORROW)
		return "of counters=borrow";
	/* With cpu/rdpmc at 2 every process has RDPMC, and no mm records it. */
	if (zenpmu_regs_user_can_read())
		return "this process has RDPMC (by a mapping, a fork, or as cpu/rdpmc is 2)";
	return zenpmu_claim_reserve();
}

int zenpmu_claim_get(u64 ctl, const char **obstacle)
{
	int err = -EBUSY;

	mutex_lock(&claim_lock);
	*obstacle = zenpmu_claim_take_counters();
	if (!*obstacle) {
		err = zenpmu_selftest(!claims, ctl);
		if (!err)
			claims++;
		else if (!claims)
			zenpmu_claim_unreserve(zenpmu_hw.nr_counters);
	}
	mutex_unlock(&claim_lock);
	return err;
}

bool zenpmu_claim_is_held(void)
{
	bool held;

	mutex_lock(&claim_lock);
	held = claims;
	mutex_unlock(&claim_lock);
	return held;
}

int zenpmu_claim_call_cpu(int (*event_init)(struct perf_event *event),
			  struct perf_event *event)
{
	int err = event_init(event);

	if (err != -EBUSY)
		return err;
	mutex_lock(&claim_lock);
	if (!claims)
		err = event_init(event);
	mutex_unlock(&claim_lock);
	return err;
}

static bool zenpmu_claim_is_taken(int cpu, void *unused)
{
	return READ_ONCE(per_cpu(zenpmu_watches, cpu).taken);
}

static void zenpmu_claim_release_cpu(void *unused)
{
	zenpmu_watch_finish();
}

/*
 * The last event releases the counters before its close() returns. If a worker
 * did, a program that opens a cpu event next would get EBUSY.
 */
void zenpmu_claim_put(void)
{
	mutex_lock(&claim_lock);
	if (!--claims) {
		/* An offline CPU has cleared its registers in power.c. */
		on_each_cpu_cond(zenpmu_claim_is_taken,
				 zenpmu_claim_release_cpu, NULL, true);
		zenpmu_claim_unreserve(zenpmu_hw.nr_counters);
	}
	mutex_unlock(&claim_lock);
}
