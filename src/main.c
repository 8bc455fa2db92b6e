// SPDX-License-Identifier: GPL-2.0
/*
 * zenpmu: a perf PMU driver for the core counters of AMD Zen and Hygon CPUs.
 *
 * Loading writes no register; the counters are taken at the first event.
 */
#include <linux/module.h>

#include <zenpmu/adopt.h>
#include <zenpmu/claim.h>
#include <zenpmu/counter.h>
#include <zenpmu/debugfs.h>
#include <zenpmu/detect.h>
#include <zenpmu/drain.h>
#include <zenpmu/log.h>
#include <zenpmu/lookup.h>
#include <zenpmu/nmi.h>
#include <zenpmu/pmu.h>
#include <zenpmu/power.h>
#include <zenpmu/rdpmc.h>
#include <zenpmu/watch.h>

static bool has_pmu __ro_after_init;

/* Adoption of the clock events needs no counter. */
static bool __init zenpmu_may_lack_pmu(void)
{
	return zenpmu_params.adopt != ZENPMU_ADOPT_NONE && !zenpmu_params.primary;
}

/*
 * Some hypervisors let the registers be read and written, to no effect. The
 * in-tree driver is then absent, and the self-test tells whether that is why.
 * Without adoption the test is left to the first event.
 */
static int __init zenpmu_try_counters(void)
{
	const char *obstacle;
	int err;

	if (!zenpmu_may_lack_pmu() || zenpmu_lookup_pmu("cpu"))
		return 0;
	err = zenpmu_claim_get(0, &obstacle);
	if (!err)
		zenpmu_claim_put();
	return obstacle ? 0 : err;
}

/* -ENODEV if this machine has no counters that we can use. */
static int __init zenpmu_counters_init(void)
{
	int err;

	err = zenpmu_detect();
	if (err)
		return err;
	zenpmu_counter_init();
	zenpmu_watch_init();

	err = zenpmu_nmi_init();
	if (err)
		return err;
	err = zenpmu_power_init();
	if (err)
		goto err_nmi;
	err = zenpmu_rdpmc_init();
	if (err)
		goto err_power;
	err = zenpmu_try_counters();
	if (err)
		goto err_rdpmc;
	zenpmu_adopt_prepare();
	err = zenpmu_pmu_register();
	if (err)
		goto err_rdpmc;
	return 0;

err_rdpmc:
	zenpmu_rdpmc_exit();
err_power:
	zenpmu_power_exit();
err_nmi:
	zenpmu_nmi_exit();
	return err;
}

static void zenpmu_counters_exit(void)
{
	if (!has_pmu)
		return;
	zenpmu_pmu_unregister();
	zenpmu_rdpmc_exit();
	zenpmu_power_exit();
	zenpmu_nmi_exit();
}

static int __init zenpmu_init(void)
{
	int err;

	if (zenpmu_params.test_knobs)
		static_branch_enable(&zenpmu_knobs_key);
	err = zenpmu_lookup_init() ?: zenpmu_parent_init();
	if (err)
		return err;
	err = zenpmu_log_init();
	if (err)
		goto err_parent;
	err = zenpmu_drain_init();
	if (err)
		goto err_log;

	err = zenpmu_counters_init();
	has_pmu = !err;
	if (err == -ENODEV && zenpmu_may_lack_pmu())
		pr_info("no usable counters, so no PMU is registered; samplers of cpu-clock and task-clock get the lossless drain\n");
	else if (err)
		goto err_drain;

	/* Events can be opened by now, so nothing may fail any more. */
	zenpmu_adopt_init();
	zenpmu_debugfs_init();
	return 0;

err_drain:
	zenpmu_drain_exit();
err_log:
	zenpmu_log_exit();
err_parent:
	zenpmu_parent_exit();
	return err;
}
module_init(zenpmu_init);

/* Each event holds the module, and the last one has tidied every CPU. */
static void __exit zenpmu_exit(void)
{
	zenpmu_debugfs_exit();
	zenpmu_adopt_exit();
	zenpmu_counters_exit();
	zenpmu_drain_exit();
	zenpmu_log_exit();
	zenpmu_parent_exit();
}
module_exit(zenpmu_exit);

MODULE_DESCRIPTION("perf PMU driver for AMD Zen and Hygon core counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(ZENPMU_VERSION);
