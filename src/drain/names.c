// SPDX-License-Identifier: GPL-2.0
/* Asking a task whether it is still what it was when it was sampled. */
#include <linux/jhash.h>
#include <linux/mm_types.h>
#include <linux/pid_namespace.h>
#include <linux/uaccess.h>

#include "names.h"

/*
 * We may not take task_lock() here, so another task's mm can be freed as we
 * look at it. The task has then exited or exec'd, and whatever we read will do.
 */
static unsigned long zenpmu_names_code_pages(struct task_struct *task)
{
	struct mm_struct *mm = READ_ONCE(task->mm);
	unsigned long pages = 0;

	if (!mm || task->flags & PF_KTHREAD)
		return 0;
	if (task == current)
		return READ_ONCE(mm->exec_vm);
	copy_from_kernel_nofault(&pages, &mm->exec_vm, sizeof(pages));
	return pages;
}

u32 zenpmu_names_hash(struct task_struct *task)
{
	return jhash_3words(task->start_time, READ_ONCE(task->self_exec_id),
			    zenpmu_names_code_pages(task),
			    jhash(task->comm, sizeof(task->comm), 0));
}

bool zenpmu_names_changed(u32 tid, u32 hash)
{
	struct task_struct *task;
	bool changed;

	/* The idle tasks have no struct pid to look up, and never change. */
	if (!tid)
		return false;

	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	changed = !task || task->flags & PF_EXITING ||
		  zenpmu_names_hash(task) != hash;
	rcu_read_unlock();
	return changed;
}
