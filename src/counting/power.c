// SPDX-License-Identifier: GPL-2.0
/* CPU hotplug, system suspend and kexec. */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/reboot.h>
#include <linux/workqueue.h>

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
static void zenpmu_power_leave(void *unused)
{
	__this_cpu_write(zenpmu_watches.leaving, true);
	zenpmu_watch_clear_now();
}

static void zenpmu_power_check(void *unused)
{
	zenpmu_watch_check_now();
}

/*
 * Until Linux 6.9 and its backports, the in-tree driver clears GLOBAL_CTL once a
 * CPU is dead, by mistake on the CPU that has taken it down. That comes after
 * every hotplug state that a module can have, so wait for the lock instead.
 */
static void zenpmu_power_check_survivors(struct work_struct *work)
{
	cpus_read_lock();
	on_each_cpu(zenpmu_power_check, NULL, true);
	cpus_read_unlock();
}

static DECLARE_WORK(survivors_work, zenpmu_power_check_survivors);

static int zenpmu_power_cpu_offline(unsigned int cpu)
{
	local_irq_disable();
	zenpmu_power_leave(NULL);
	local_irq_enable();
	zenpmu_joining_cpu_offline(cpu);
	queue_work(system_highpri_wq, &survivors_work);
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

/*
 * kexec does not reset the PMU, and a kernel that finds all counters enabled
 * takes it for broken. The core removes each CPU's events before a reboot, in
 * either order with this, but would leave our idle counters programmed.
 */
static int zenpmu_power_reboot(struct notifier_block *block,
			       unsigned long action, void *unused)
{
	on_each_cpu(zenpmu_power_leave, NULL, true);
	return NOTIFY_OK;
}

static struct notifier_block reboot_notifier = {
	.notifier_call = zenpmu_power_reboot,
};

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
	register_reboot_notifier(&reboot_notifier);
	return 0;
}

void zenpmu_power_exit(void)
{
	unregister_reboot_notifier(&reboot_notifier);
	unregister_syscore(&boot_cpu_syscore);
	cpuhp_remove_state_nocalls(hotplug_state);
	flush_work(&survivors_work);
}
