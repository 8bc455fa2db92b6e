// SPDX-License-Identifier: GPL-2.0
/*
 * Holds the kernel still inside a race's window. For the rig's guests only.
 *
 * Each point is a parameter. A test writes ARMED to it. The next to come there
 * makes it HELD, and stays until the test writes IDLE or its time is up.
 */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/kprobes.h>
#include <linux/module.h>
#include <linux/timekeeping.h>

#include "hold.h"

#define SLEEP_NS	(10ULL * NSEC_PER_SEC)
#define SPIN_NS		(20ULL * NSEC_PER_MSEC)

struct point {
	struct kprobe probe;
	unsigned int state;
};

static enum cpuhp_state hotplug_state;

static bool hold_begins(unsigned int *state)
{
	return cmpxchg(state, HOLD_ARMED, HOLD_HELD) == HOLD_ARMED;
}

static bool hold_is_for_current(void)
{
	return !strcmp(current->comm, HOLD_COMM);
}

static void hold_sleep(unsigned int *state)
{
	u64 end = ktime_get_ns() + SLEEP_NS;

	while (READ_ONCE(*state) == HOLD_HELD && ktime_get_ns() < end)
		usleep_range(500, 1000);
	cmpxchg(state, HOLD_HELD, HOLD_IDLE);
}

static void hold_spin(unsigned int *state)
{
	u64 end = ktime_get_mono_fast_ns() + SPIN_NS;

	/* NOPs cost an emulator next to nothing. */
	while (READ_ONCE(*state) == HOLD_HELD && ktime_get_mono_fast_ns() < end)
		asm volatile(".rept 1000; nop; .endr; pause");
	cmpxchg(state, HOLD_HELD, HOLD_IDLE);
}

/* Runs in place of a function of up to three arguments, and then calls it. */
static long hold_detour(long a, long b, long c, struct point *point)
{
	long (*function)(long a, long b, long c) = (void *)point->probe.addr;

	hold_sleep(&point->state);
	return function(a, b, c);
}

/* A probe's handler cannot sleep, so it sends the task to one that can. */
static int hold_divert(struct kprobe *probe, struct pt_regs *regs)
{
	struct point *point = container_of(probe, struct point, probe);

	if (!hold_is_for_current() || !hold_begins(&point->state))
		return 0;
	regs->cx = (unsigned long)point;
	regs->ip = (unsigned long)hold_detour;
	return 1;
}

/* A probe that has none of these may be optimized, and then cannot divert. */
static void hold_post(struct kprobe *probe, struct pt_regs *regs,
		      unsigned long flags)
{
}

static int hold_interrupt(struct kprobe *probe, struct pt_regs *regs)
{
	struct point *point = container_of(probe, struct point, probe);

	if (hold_begins(&point->state))
		hold_spin(&point->state);
	return 0;
}

#define DEFINE_POINT(name, function, handler)				\
	static struct point name##_point = {				\
		.probe.symbol_name = function,				\
		.probe.pre_handler = handler,				\
		.probe.post_handler = hold_post,			\
	};								\
	module_param_named(name, name##_point.state, uint, 0600)

/* After event_init, and before the core takes ctx->mutex to add the event. */
DEFINE_POINT(open, "security_perf_event_alloc", hold_divert);
/* After the core has waited for the event's irq_work; it still has its ring. */
DEFINE_POINT(close, "ring_buffer_attach", hold_divert);
/* With mmap_lock held for writing. */
DEFINE_POINT(mprotect, "security_file_mprotect", hold_divert);
/* In any event's irq_work. */
DEFINE_POINT(wakeup, "perf_pending_irq", hold_interrupt);

static struct kprobe *probes[] = {
	&open_point.probe,
	&close_point.probe,
	&mprotect_point.probe,
	&wakeup_point.probe,
};

/* The task's context is inactive, and the task is still on its CPU. */
static unsigned int sched_out;
module_param(sched_out, uint, 0600);

static int hold_sched_out(struct kretprobe_instance *instance,
			  struct pt_regs *regs)
{
	if (hold_is_for_current() && hold_begins(&sched_out))
		hold_spin(&sched_out);
	return 0;
}

static struct kretprobe sched_out_probe = {
	.kp.symbol_name = "__perf_event_task_sched_out",
	.handler = hold_sched_out,
};

/* After the callback of a module that is loaded later, and before perf's. */
static unsigned int offline;
module_param(offline, uint, 0600);

static int hold_cpu_offline(unsigned int cpu)
{
	if (hold_begins(&offline))
		hold_sleep(&offline);
	return 0;
}

/* There is no way out: a task may be in hold_detour() at any time. */
static int __init hold_init(void)
{
	int ret = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "hold:online",
					    NULL, hold_cpu_offline);

	if (ret < 0)
		return ret;
	hotplug_state = ret;
	ret = register_kretprobe(&sched_out_probe);
	if (ret)
		goto err_hotplug;
	ret = register_kprobes(probes, ARRAY_SIZE(probes));
	if (ret)
		goto err_kretprobe;
	return 0;

err_kretprobe:
	unregister_kretprobe(&sched_out_probe);
err_hotplug:
	cpuhp_remove_state_nocalls(hotplug_state);
	return ret;
}
module_init(hold_init);

MODULE_DESCRIPTION("Holds the kernel still inside a race's window");
MODULE_LICENSE("GPL");
