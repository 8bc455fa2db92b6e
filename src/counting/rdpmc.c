// SPDX-License-Identifier: GPL-2.0
/*
 * Mapping an event of the in-tree driver lets a process use RDPMC, and a child
 * that it forks keeps that right until it exits or execs. Such an heir could
 * read our counters, and on a switch to it the in-tree driver zeroes the
 * counters that it has used. So we do not take the counters while there is one,
 * and let none be born while we have them.
 */
#include <linux/sched/signal.h>
#include <linux/tracepoint.h>

#include <zenpmu/compat.h>
#include <zenpmu/log.h>
#include <zenpmu/rdpmc.h>

static struct tracepoint *process_fork;
/* We hold the reservation, so no mapping stands behind any grant. */
static bool forbidden;

bool zenpmu_rdpmc_is_granted(struct task_struct *process)
{
	struct task_struct *thread;
	int grants = -1;

	/* A thread that has exited has no mm, and the others have the same. */
	zenpmu_for_each_thread(process, thread) {
		task_lock(thread);
		if (thread->mm)
			grants = atomic_read(&thread->mm->context.perf_rdpmc_allowed);
		task_unlock(thread);
		if (grants >= 0)
			break;
	}
	return grants > 0;
}

/*
 * Only a process that has the grant can pass it on, and its child comes later
 * in the task list. So the search finds an heir whose parent exits meanwhile.
 */
static bool zenpmu_rdpmc_is_inherited(void)
{
	struct task_struct *process;
	pid_t pid = 0;

	rcu_read_lock();
	for_each_process(process) {
		if (zenpmu_rdpmc_is_granted(process)) {
			pid = task_pid_nr(process);
			break;
		}
	}
	rcu_read_unlock();
	if (pid && zenpmu_log_is_due())
		pr_notice("process %d has inherited RDPMC from a mapped cpu event; the counters stay with cpu until it exits or execs\n",
			  pid);
	return pid;
}

/*
 * A fork copies the grant with the mm, and lists the child much later. In
 * between, the parent can unmap and close its event, and our search finds
 * nobody. So the grant is taken from such a child here, after it has been
 * listed and before it first runs.
 */
static void zenpmu_rdpmc_forked(void *unused, struct task_struct *parent,
				struct task_struct *child)
{
	if (!child->mm || child->mm == parent->mm)
		return;
	/*
	 * Pairs with zenpmu_rdpmc_forbid(). Either its search sees the child in
	 * the list, or we see the flag.
	 */
	smp_mb();
	if (READ_ONCE(forbidden))
		atomic_set(&child->mm->context.perf_rdpmc_allowed, 0);
}

bool zenpmu_rdpmc_forbid(void)
{
	/* Pairs with zenpmu_rdpmc_forked(). */
	smp_store_mb(forbidden, true);
	return !zenpmu_rdpmc_is_inherited();
}

void zenpmu_rdpmc_permit(void)
{
	/* Before the counters are released, after which a grant can be valid. */
	smp_store_mb(forbidden, false);
}

static void zenpmu_rdpmc_match(struct tracepoint *tp, void *unused)
{
	if (!strcmp(tp->name, "sched_process_fork"))
		process_fork = tp;
}

/*
 * The probe stays for as long as the module. Registering it takes the hotplug
 * lock, which the first event's open must not.
 */
int zenpmu_rdpmc_init(void)
{
	for_each_kernel_tracepoint(zenpmu_rdpmc_match, NULL);
	if (!process_fork) {
		pr_err("this kernel has no sched_process_fork tracepoint\n");
		return -EOPNOTSUPP;
	}
	return tracepoint_probe_register(process_fork, zenpmu_rdpmc_forked,
					 NULL);
}

void zenpmu_rdpmc_exit(void)
{
	tracepoint_probe_unregister(process_fork, zenpmu_rdpmc_forked, NULL);
	tracepoint_synchronize_unregister();
}
