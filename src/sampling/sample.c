// SPDX-License-Identifier: GPL-2.0
/*
 * What perf_event_overflow() would do, were it exported: the event's limit,
 * its BPF program and its signal, around the output of the sample.
 */
#include <linux/sched/task_stack.h>
#include <asm/irq_regs.h>

#include <zenpmu/bpf.h>
#include <zenpmu/compat.h>
#include <zenpmu/drain.h>
#include <zenpmu/parent.h>
#include <zenpmu/sample.h>

/* Where a user-only overflow is put when it skids into a kernel thread. */
static struct pt_regs nowhere = { .cs = __USER_CS };

struct pt_regs *zenpmu_sample_user_regs(void)
{
	if (current->flags & (PF_KTHREAD | PF_USER_WORKER) ||
	    !user_mode(task_pt_regs(current)))
		return &nowhere;
	return task_pt_regs(current);
}

static void zenpmu_sample_count_limit(struct perf_event *event)
{
	event->pending_kill = POLL_IN;
	if (likely(!atomic_read(&event->event_limit)) ||
	    !atomic_dec_and_test(&event->event_limit))
		return;
	event->pending_kill = POLL_HUP;
	event->pending_disable = 1;
	irq_work_queue(&event->pending_disable_irq);
}

static void zenpmu_sample_raise_signal(struct perf_event *event)
{
	if (likely(!READ_ONCE(zenpmu_parent_event(event)->fasync)))
		return;
	event->pending_wakeup = 1;
	irq_work_queue(&event->pending_irq);
}

/*
 * A signal that cannot go now goes with the next overflow. It has to come from an
 * NMI, since any other caller may be stopping the event.
 *
 * For a user-only event the core warns if it cannot queue the signal, so the task
 * must have had the one before. It skips an overflow that has skidded into the
 * kernel, where the task may be exiting: hence the NMI's own registers.
 */
static noinline bool zenpmu_sample_trap(struct perf_event *event, u64 weight,
					struct pt_regs *regs)
{
	if (!in_nmi() ||
	    (event->attr.exclude_kernel && zenpmu_sigtrap_is_pending(event)))
		return false;
	return zenpmu_bpf_deliver(event, weight, regs);
}

static bool zenpmu_sample_deliver(struct perf_event *event, u64 weight,
				  struct pt_regs *regs)
{
	/* 256 bytes, and the core fills in what it uses. */
	struct perf_sample_data data __uninitialized;

	if (unlikely(event->attr.sigtrap))
		return zenpmu_sample_trap(event, weight, regs);
	regs = zenpmu_sample_regs(event, regs);
	if (!ZENPMU_BPF_IN_HANDLER && unlikely(READ_ONCE(event->prog)))
		return zenpmu_bpf_deliver(event, weight, regs);

	zenpmu_sample_count_limit(event);
	if (ZENPMU_BPF_IN_HANDLER && unlikely(READ_ONCE(event->prog))) {
		zenpmu_bpf_call_handler(event, weight, regs);
	} else {
		perf_sample_data_init(&data, 0, weight);
		/* Some 6.1 kernels look up its page size without setting it. */
		data.addr = 0;
		zenpmu_drain_overflow(event, &data, regs);
	}
	zenpmu_sample_raise_signal(event);
	return true;
}

bool zenpmu_sample_accept(struct perf_event *event, u64 weight,
			  struct pt_regs *regs)
{
	if (zenpmu_sample_deliver(event, weight, regs))
		return true;
	zenpmu_ledger_add(&zenpmu_event(event)->ledger, ZENPMU_ACCEPTED, 1);
	zenpmu_ledger_add(&zenpmu_event(event)->ledger, ZENPMU_MERGED, 1);
	return false;
}

bool zenpmu_sample_accept_here(struct perf_event *event, u64 weight)
{
	struct pt_regs *interrupted = in_hardirq() ? get_irq_regs() : NULL;
	struct pt_regs here = {};

	zenpmu_ledger_add(&zenpmu_event(event)->ledger, ZENPMU_RECOVERED,
			  !!weight);
	perf_fetch_caller_regs(&here);
	return zenpmu_sample_accept(event, weight, interrupted ?: &here);
}
