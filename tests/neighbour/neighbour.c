// SPDX-License-Identifier: GPL-2.0
/* Others who handle NMIs and reboots on a real host. For the rig's guests only. */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/reboot.h>
#include <linux/sched.h>
#include <asm/apic.h>
#include <asm/hardirq.h>
#include <asm/nmi.h>

/* Instructions that each NMI takes ahead of zenpmu, in hundreds. */
static unsigned int slow;
module_param(slow, uint, 0644);

/* The NMIs that came to the handlers of last resort. hpwdt's would panic. */
static unsigned int unknown;
module_param(unknown, uint, 0644);

/* The NMIs that were served as IBS serves its own. A write raises one. */
static unsigned int served;
static bool is_raised;

static bool rebooting;
module_param(rebooting, bool, 0444);

static int neighbour_local(unsigned int type, struct pt_regs *regs)
{
	unsigned int i;

	for (i = READ_ONCE(slow); i; i--)
		asm volatile(".rept 98; nop; .endr");
	if (!xchg(&is_raised, false))
		return NMI_DONE;
#ifdef inc_perf_irq_stat
	inc_perf_irq_stat();
#else
	inc_irq_stat(apic_perf_irqs);
#endif
	served++;
	return NMI_HANDLED;
}

static int neighbour_unknown(unsigned int type, struct pt_regs *regs)
{
	unknown++;
	return NMI_HANDLED;
}

static int neighbour_raise(const char *value, const struct kernel_param *kp)
{
	WRITE_ONCE(is_raised, true);
	apic->send_IPI(get_cpu(), NMI_VECTOR);
	put_cpu();
	return 0;
}

module_param_call(served, neighbour_raise, param_get_uint, &served, 0644);

/* It comes last, and stops the reboot where kexec would leave this kernel. */
static int neighbour_reboot(struct notifier_block *block, unsigned long action,
			    void *unused)
{
	WRITE_ONCE(rebooting, true);
	while (READ_ONCE(rebooting))
		schedule_timeout_idle(HZ);
	return NOTIFY_OK;
}

static struct notifier_block reboot_notifier = {
	.notifier_call = neighbour_reboot,
	.priority = INT_MIN,
};

static int __init neighbour_init(void)
{
	int err = register_nmi_handler(NMI_LOCAL, neighbour_local,
				       NMI_FLAG_FIRST, "neighbour");

	err = err ?: register_nmi_handler(NMI_UNKNOWN, neighbour_unknown, 0,
					  "neighbour");
	return err ?: register_reboot_notifier(&reboot_notifier);
}
module_init(neighbour_init);

MODULE_DESCRIPTION("Slows, claims and counts NMIs, and holds up a reboot");
MODULE_LICENSE("GPL");
