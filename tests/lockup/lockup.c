// SPDX-License-Identifier: GPL-2.0
/* Loading this locks the CPU up for a while. For the rig's guests only. */
#include <linux/irqflags.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

/*
 * With watchdog_thresh=1 its NMIs come 1.25 s apart. It takes two to see a
 * lockup, and one more if something has touched the watchdog before.
 */
#define LOCKUP_NS	(3900ULL * NSEC_PER_MSEC)
#define BLOCKS		10000

static int __init lockup_init(void)
{
	u64 end = ktime_get_mono_fast_ns() + LOCKUP_NS;
	unsigned int i;

	local_irq_disable();
	while (ktime_get_mono_fast_ns() < end) {
		/* NOPs cost an emulator next to nothing. */
		for (i = 0; i < BLOCKS; i++)
			asm volatile(".rept 400; nop; .endr");
	}
	local_irq_enable();
	return 0;
}
module_init(lockup_init);

/* Without one, a test could not remove it and lock the CPU up again. */
static void __exit lockup_exit(void)
{
}
module_exit(lockup_exit);

MODULE_DESCRIPTION("Spins with interrupts off, to test the NMI watchdog");
MODULE_LICENSE("GPL");
