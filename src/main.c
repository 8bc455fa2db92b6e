// SPDX-License-Identifier: GPL-2.0
/*
 * zenpmu: a perf PMU driver for the core counters of AMD Zen and Hygon CPUs.
 *
 * Loading writes no register; the counters are taken at the first event.
 */
#include <linux/module.h>

#include <zenpmu/counter.h>
#include <zenpmu/debugfs.h>
#include <zenpmu/detect.h>
#include <zenpmu/drain.h>
#include <zenpmu/log.h>
#include <zenpmu/nmi.h>
#include <zenpmu/pmu.h>
#include <zenpmu/power.h>
#include <zenpmu/watch.h>

static int __init zenpmu_init(void)
{
	int err;

	err = zenpmu_detect();
	if (err)
		return err;
	zenpmu_counter_init();
	zenpmu_watch_init();
	if (zenpmu_params.test_knobs)
		static_branch_enable(&zenpmu_knobs_key);

	err = zenpmu_parent_init();
	if (err)
		return err;
	err = zenpmu_log_init();
	if (err)
		goto err_parent;
	err = zenpmu_drain_init();
	if (err)
		goto err_log;
	err = zenpmu_nmi_init();
	if (err)
		goto err_drain;
	err = zenpmu_power_init();
	if (err)
		goto err_nmi;
	err = zenpmu_pmu_register();
	if (err)
		goto err_power;

	zenpmu_debugfs_init();
	return 0;

err_power:
	zenpmu_power_exit();
err_nmi:
	zenpmu_nmi_exit();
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
	zenpmu_pmu_unregister();
	zenpmu_power_exit();
	zenpmu_nmi_exit();
	zenpmu_drain_exit();
	zenpmu_log_exit();
	zenpmu_parent_exit();
}
module_exit(zenpmu_exit);

MODULE_DESCRIPTION("perf PMU driver for AMD Zen and Hygon core counters");
MODULE_LICENSE("GPL");
MODULE_VERSION(ZENPMU_VERSION);
