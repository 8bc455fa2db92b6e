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
#include <linux/fdtable.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>

#include <zenpmu/compat.h>
#include <zenpmu/context.h>

#if ZENPMU_SHARED_CONTEXT

void zenpmu_context_wait_unused(const struct pmu *pmu)
{
}

#else

struct zenpmu_search {
	const struct pmu *pmu;
	const struct files_struct *last_files;	/* only compared */
};

static bool zenpmu_context_of_cpu_uses(int cpu, const struct pmu *pmu)
{
	struct perf_event_pmu_context *part = &zenpmu_rotation_on(pmu, cpu)->epc;

	return READ_ONCE(part->ctx) &&
	       atomic_read(&part->refcount) > ZENPMU_CPC_OWN_REFS;
}

static bool zenpmu_context_of_task_uses(struct task_struct *task,
					struct zenpmu_search *search)
{
	struct perf_event_context *ctx = zenpmu_hardware_context(task);
	struct perf_event_pmu_context *part;
	bool uses = false;

	if (!ctx)
		return false;
	raw_spin_lock_irq(&ctx->lock);
	list_for_each_entry(part, &ctx->pmu_ctx_list, pmu_ctx_entry)
		uses |= part->pmu == search->pmu;
	raw_spin_unlock_irq(&ctx->lock);
	return uses;
}

static int zenpmu_context_of_file_uses(const void *pmu, struct file *file,
				       unsigned int fd)
{
	struct perf_event *event = zenpmu_file_event(file);
	struct perf_event_pmu_context *part =
		event ? READ_ONCE(event->pmu_ctx) : NULL;

	return part && part->pmu == pmu;
}

/*
 * The context of a task that has exited can be reached only from its events.
 * It is never scheduled again, but their close still looks at the PMU.
 */
static bool zenpmu_context_of_files_uses(struct task_struct *task,
					 struct zenpmu_search *search)
{
	bool uses;

	task_lock(task);
	uses = task->files != search->last_files &&
	       iterate_fd(task->files, 0, zenpmu_context_of_file_uses,
			  search->pmu);
	search->last_files = task->files;
	task_unlock(task);
	return uses;
}

/* By number, so that RCU is held for one task at a time. */
static bool zenpmu_context_any_task(bool (*test)(struct task_struct *task,
						 struct zenpmu_search *search),
				    const struct pmu *pmu)
{
	struct zenpmu_search search = { .pmu = pmu };
	struct task_struct *task;
	struct pid *pid;
	bool found;
	int nr = 0;

	do {
		rcu_read_lock();
		pid = find_ge_pid(nr + 1, &init_pid_ns);
		nr = pid_nr(pid);
		task = pid_task(pid, PIDTYPE_PID);
		found = task && test(task, &search);
		rcu_read_unlock();
		cond_resched();
	} while (nr && !found);
	return found;
}

static bool zenpmu_context_any_uses(const struct pmu *pmu)
{
	int cpu;

	for_each_possible_cpu(cpu)
		if (zenpmu_context_of_cpu_uses(cpu, pmu))
			return true;
	/* In this order, or a task could exit between the two and be missed. */
	return zenpmu_context_any_task(zenpmu_context_of_task_uses, pmu) ||
	       zenpmu_context_any_task(zenpmu_context_of_files_uses, pmu);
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
