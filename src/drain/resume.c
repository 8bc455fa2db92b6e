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
#include <linux/mutex.h>
#include <linux/sched/signal.h>

#include "resume.h"

/*
 * A ring whose CPU runs a real-time task gets only a few passes in each tick.
 * The reader has other rings to see to, so it does not wait for that for long.
 */
#define MAX_RT_WAITS 8

/* The probe takes it with xchg(). Everything else is under spare_lock. */
static struct file *spare_file;
static bool wants_spare;
static DEFINE_MUTEX(spare_lock);

static const struct file_operations zenpmu_resume_fops;

static void zenpmu_resume_refill(void)
{
	struct file *file;

	lockdep_assert_held(&spare_lock);
	if (!wants_spare || READ_ONCE(spare_file))
		return;
	file = anon_inode_getfile("[zenpmu]", &zenpmu_resume_fops, NULL,
				  O_RDONLY);
	/* Pairs with the xchg() in zenpmu_resume_request(). */
	smp_store_release(&spare_file, IS_ERR(file) ? NULL : file);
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
	struct zenpmu_timeslice slice = {
		.delays_rt_task = file->private_data,
		.over = true,
	};
	unsigned int rt_waits = 0;
	long spent = 0;

	/* A worker that frees the spare, or a reader that has exited. */
	if (!current->mm)
		return 0;

	/* The reader's next call may come before the poller does. */
	mutex_lock(&spare_lock);
	zenpmu_resume_refill();
	mutex_unlock(&spare_lock);

	while (slice.over && spent < ZENPMU_MAX_SLICE &&
	       !fatal_signal_pending(current)) {
		if (!slice.delays_rt_task)
			cond_resched();
		else if (rt_waits++ < MAX_RT_WAITS)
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
	file->private_data = (void *)(long)slice->delays_rt_task;
	fput(file);
}

void zenpmu_resume_set(bool on)
{
	struct file *file = NULL;

	mutex_lock(&spare_lock);
	wants_spare = on;
	if (on)
		zenpmu_resume_refill();
	else
		file = xchg(&spare_file, NULL);
	mutex_unlock(&spare_lock);
	if (file)
		fput(file);
}
