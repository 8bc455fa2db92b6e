// SPDX-License-Identifier: GPL-2.0
/*
 * The `holders` file: the processes that keep the counters with the in-tree
 * driver. /proc shows who has a perf event open, but not on which PMU.
 */
#include <linux/fdtable.h>
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>

#include <zenpmu/borrow.h>
#include <zenpmu/compat.h>
#include <zenpmu/debugfs.h>
#include <zenpmu/lookup.h>
#include <zenpmu/rdpmc.h>

struct holder {
	const struct pmu *cpu;
	unsigned int events, borrowed, kernel_events;
};

/* Under the lock of the table, which keeps the file and its event alive. */
static int zenpmu_holders_count_file(const void *arg, struct file *file,
				     unsigned int fd)
{
	struct perf_event *event = zenpmu_file_event(file);
	struct holder *holder = (struct holder *)arg;

	if (event && READ_ONCE(event->pmu) == holder->cpu) {
		holder->events++;
		holder->borrowed += zenpmu_borrow_is_borrowed(event);
	}
	return 0;
}

/* Returns whether the thread has a table of files: one that has exited has none. */
static bool zenpmu_holders_count_files(struct holder *holder,
				       struct task_struct *thread)
{
	bool has_files;

	task_lock(thread);
	has_files = thread->files;
	iterate_fd(thread->files, 0, zenpmu_holders_count_file, holder);
	task_unlock(thread);
	return has_files;
}

/* KVM's events have no file. They follow the thread of their vCPU. */
static void zenpmu_holders_count_kernel_events(struct holder *holder,
					       struct task_struct *thread)
{
	struct perf_event_context *ctx = zenpmu_hardware_context(thread);
	struct perf_event *event;

	if (!ctx)
		return;
	list_for_each_entry_rcu(event, &ctx->event_list, event_entry)
		holder->kernel_events += READ_ONCE(event->pmu) == holder->cpu &&
					 zenpmu_is_kernel_event(event);
}

static void zenpmu_holders_show_process(struct seq_file *m,
					const struct pmu *cpu,
					struct task_struct *process)
{
	bool rdpmc = zenpmu_rdpmc_is_granted(process), counted_files = false;
	struct holder holder = { .cpu = cpu };
	struct task_struct *thread;
	char comm[TASK_COMM_LEN];

	zenpmu_for_each_thread(process, thread) {
		if (!counted_files)
			counted_files = zenpmu_holders_count_files(&holder,
								   thread);
		zenpmu_holders_count_kernel_events(&holder, thread);
	}
	if (!holder.events && !holder.kernel_events && !rdpmc)
		return;

	seq_printf(m, "pid=%d events=%u borrowed=%u kernel_events=%u rdpmc=%d",
		   task_pid_nr(process), holder.events, holder.borrowed,
		   holder.kernel_events, rdpmc);
	get_task_comm(comm, process);
	zenpmu_debugfs_show_comm(m, comm);
}

/* By number, so that RCU is held for one process at a time. */
int zenpmu_holders_show(struct seq_file *m, void *unused)
{
	const struct pmu *cpu = zenpmu_lookup_pmu("cpu");
	struct task_struct *process;
	struct pid *pid;
	int nr = 0;

	/* In primary mode there is no in-tree driver. */
	if (!cpu || cpu->module == THIS_MODULE)
		return 0;

	do {
		rcu_read_lock();
		pid = find_ge_pid(nr + 1, &init_pid_ns);
		nr = pid_nr(pid);
		process = pid_task(pid, PIDTYPE_TGID);
		if (process)
			zenpmu_holders_show_process(m, cpu, process);
		rcu_read_unlock();
		cond_resched();
	} while (nr);
	return 0;
}
