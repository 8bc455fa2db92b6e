// SPDX-License-Identifier: GPL-2.0
/*
 * The probe cannot sleep, so it has to stop when another task needs the CPU. On
 * a busy host, and on PREEMPT_RT, that happens within a tick. If the reader then
 * went on to its next read, the samples at risk would miss their round. So it
 * does the rest itself before it returns to user mode, where it can give way to
 * others and then go on.
 *
 * That is what task work is for, but task_work_add() is not exported. The last
 * fput() of a file is the way for a module to queue one: the file's release()
 * then runs in the same task, and the core holds the module until it has
 * returned. The probe cannot allocate, so the poller keeps such a file ready.
 */
#include <linux/anon_inodes.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/sched/prio.h>
#include <linux/sched/signal.h>

#include "resume.h"

/*
 * A ring whose CPU runs a real-time task gets only a few passes in each tick.
 * The reader has other rings to see to, so it does not wait for that for long,
 * and a real-time thread of its own does not wait at all.
 */
#define MAX_RT_WAITS 8

/* In a file's private_data. One that is freed unused has neither. */
#define REQUESTED	BIT(0)
#define DELAYS_RT_TASK	BIT(1)

/* No lock guards these: the poller must not wait for a reader's allocation. */
static struct file *spare_file;
static bool wants_spare;

static const struct file_operations zenpmu_resume_fops;

static void zenpmu_resume_free_spare(void)
{
	struct file *file = xchg(&spare_file, NULL);

	if (file)
		fput(file);
}

static void zenpmu_resume_refill(void)
{
	struct file *file;

	if (!READ_ONCE(wants_spare) || READ_ONCE(spare_file))
		return;
	file = anon_inode_getfile("[zenpmu]", &zenpmu_resume_fops, NULL,
				  O_RDONLY);
	if (IS_ERR(file))
		return;
	/* Either zenpmu_resume_set() finds our file, or we see its change. */
	if (cmpxchg(&spare_file, NULL, file))
		fput(file);
	else if (!READ_ONCE(wants_spare))
		zenpmu_resume_free_spare();
}

static void zenpmu_resume_run(struct zenpmu_timeslice *slice)
{
	struct zenpmu_ring *ring;

	rcu_read_lock();
	hash_for_each_possible_rcu(zenpmu_active_rings, ring, active_entry,
				   (unsigned long)current->mm) {
		struct zenpmu_pass pass = { .ring = ring };

		if (ring->key.mm == current->mm)
			zenpmu_active_run(&pass, slice);
	}
	rcu_read_unlock();
}

static int zenpmu_resume_release(struct inode *inode, struct file *file)
{
	unsigned long request = (unsigned long)file->private_data;
	struct zenpmu_timeslice slice = {
		.delays_rt_task = request & DELAYS_RT_TASK,
		.over = true,
	};
	unsigned int rt_waits = 0;
	long spent = 0;

	/* A reader that has exited has no mm. */
	if (!(request & REQUESTED) || !current->mm)
		return 0;

	/* The reader's next call may come before the poller does. */
	zenpmu_resume_refill();

	while (slice.over && spent < ZENPMU_MAX_SLICE &&
	       !fatal_signal_pending(current)) {
		if (!slice.delays_rt_task)
			cond_resched();
		else if (current->prio >= MAX_RT_PRIO && rt_waits++ < MAX_RT_WAITS)
			schedule_timeout_killable(1);
		else
			break;
		slice = (struct zenpmu_timeslice){};
		zenpmu_resume_run(&slice);
		spent += slice.spent;
	}
	return 0;
}

static const struct file_operations zenpmu_resume_fops = {
	.owner		= THIS_MODULE,
	.release	= zenpmu_resume_release,
};

void zenpmu_resume_request(const struct zenpmu_timeslice *slice)
{
	struct file *file = xchg(&spare_file, NULL);

	if (!file)
		return;
	file->private_data =
		(void *)(REQUESTED | (slice->delays_rt_task ? DELAYS_RT_TASK : 0));
	fput(file);
}

void zenpmu_resume_set(bool on)
{
	WRITE_ONCE(wants_spare, on);
	if (on)
		zenpmu_resume_refill();
	else
		zenpmu_resume_free_spare();
}
