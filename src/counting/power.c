// SPDX-License-Identifier: GPL-2.0
/* CPU hotplug and system suspend. */
#include <linux/cpuhotplug.h>

#include <zenpmu/compat.h>
#include <zenpmu/joining.h>
#include <zenpmu/power.h>
#include <zenpmu/watch.h>

static enum cpuhp_state hotplug_state;

/*
 * Runs on the CPU that is going offline. Tasks still run there afterwards, and
 * their events are added and deleted until the core removes the last. With
 * @leaving set, each del clears its counter at once instead of leaving that to
 * the slow check. So the CPU dies with nothing programmed, and its first event
 * after it returns sets it up from scratch.
 */
static int zenpmu_power_cpu_offline(unsigned int cpu)
{
	local_irq_disable();
	__this_cpu_write(zenpmu_watches.leaving, true);
	zenpmu_watch_stop();
	local_irq_enable();
	zenpmu_joining_cpu_offline(cpu);
	return 0;
}

static int zenpmu_power_cpu_online(unsigned int cpu)
{
	local_irq_disable();
	__this_cpu_write(zenpmu_watches.leaving, false);
	if (__this_cpu_read(zenpmu_watches.taken))
		zenpmu_watch_start();
	local_irq_enable();
	return 0;
}

/* Suspend unplugs all CPUs but the boot CPU, which keeps its events. */
static int zenpmu_power_suspend(ZENPMU_SYSCORE_ARGS)
{
	zenpmu_watch_freeze();
	return 0;
}

static void zenpmu_power_resume(ZENPMU_SYSCORE_ARGS)
{
	zenpmu_watch_thaw();
}

ZENPMU_DEFINE_SYSCORE(boot_cpu_syscore,
		      .suspend = zenpmu_power_suspend,
		      .resume = zenpmu_power_resume);

int zenpmu_power_init(void)
{
	int ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN,
					    "perf/x86/zenpmu:online",
					    zenpmu_power_cpu_online,
					    zenpmu_power_cpu_offline);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	register_syscore(&boot_cpu_syscore);
	return 0;
}

void zenpmu_power_exit(void)
{
	unregister_syscore(&boot_cpu_syscore);
	cpuhp_remove_state_nocalls(hotplug_state);
}
