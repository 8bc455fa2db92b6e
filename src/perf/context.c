// SPDX-License-Identifier: GPL-2.0
/*
 * A software event in a hardware group is scheduled through the hardware PMU's
 * part of the context. It stays there when the hardware events are closed, and
 * holds no reference on that PMU's module. Were we to leave, the next switch
 * would call into a freed struct pmu. The core does not tell us of such events,
 * and an exit cannot be refused, so the unload waits for them. A program rarely
 * keeps half of a group open for longer than it takes to close the rest.
 *
 * Linux 6.1 has no such parts. event.c deals with its own hazard.
 */
#include <linux/sched/signal.h>

#include <zenpmu/compat.h>
#include <zenpmu/context.h>

#if ZENPMU_SHARED_CONTEXT

void zenpmu_context_wait_unused(const struct pmu *pmu)
{
}

#else

static bool zenpmu_context_of_task_uses(struct task_struct *task,
					const struct pmu *pmu)
{
	struct perf_event_context *ctx = zenpmu_hardware_context(task);
	struct perf_event_pmu_context *part;
	bool uses = false;

	if (!ctx)
		return false;
	raw_spin_lock_irq(&ctx->lock);
	list_for_each_entry(part, &ctx->pmu_ctx_list, pmu_ctx_entry)
		uses |= part->pmu == pmu;
	raw_spin_unlock_irq(&ctx->lock);
	return uses;
}

static bool zenpmu_context_any_uses(const struct pmu *pmu)
{
	struct task_struct *process, *thread;
	bool uses = false;
	int cpu;

	for_each_possible_cpu(cpu)
		uses |= !!READ_ONCE(zenpmu_rotation_on(pmu, cpu)->epc.ctx);

	rcu_read_lock();
	for_each_process(process) {
		zenpmu_for_each_thread(process, thread)
			uses |= zenpmu_context_of_task_uses(thread, pmu);
	}
	rcu_read_unlock();
	return uses;
}

void zenpmu_context_wait_unused(const struct pmu *pmu)
{
	unsigned int waits = 0;

	while (zenpmu_context_any_uses(pmu)) {
		if (++waits == 2)
			pr_warn("a software event from one of zenpmu's groups is still open; the unload goes on when it is closed\n");
		schedule_timeout_idle(HZ / 4);
	}
}

#endif
