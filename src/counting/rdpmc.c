// SPDX-License-Identifier: GPL-2.0
/* Processes that the in-tree driver has let use RDPMC. */
#include <linux/sched/signal.h>

#include <zenpmu/log.h>
#include <zenpmu/rdpmc.h>

bool zenpmu_rdpmc_is_granted(struct task_struct *process)
{
	struct task_struct *thread;
	int grants = -1;

	/*
	 * A thread that has exited has no mm, and the others have the same. With
	 * PROVE_RCU_LIST, for_each_thread() needs a lock that is not exported.
	 */
	list_for_each_entry_rcu(thread, &process->signal->thread_head,
				thread_node) {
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
 * Mapping an event of the in-tree driver lets a process use RDPMC, and a child
 * that it forks keeps that right until it exits or execs. Such a child could
 * read our counters, and on a switch to it the in-tree driver zeroes the
 * counters that it has used. So we do not take the counters while there is one.
 *
 * We hold the reservation by now, so no new mapping can grant RDPMC. Only a
 * process that has it can pass it on, and its child comes later in the task
 * list. One race is left: a fork that has copied the mm but has not yet listed
 * the child. Only the slow check may notice that one.
 */
bool zenpmu_rdpmc_is_inherited(void)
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
