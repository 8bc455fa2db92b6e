// SPDX-License-Identifier: GPL-2.0
/* A ring is on the list exactly while it has a backlog. */
#include <linux/sched.h>
#include <linux/smp.h>

#include "active.h"
#include "backlog.h"

/*
 * Callers hold RCU, and on many kernels cannot be preempted. So they stop when
 * another task needs the CPU; but a busy host always has one, and a few passes
 * are run regardless.
 */
#define MIN_SLICE (4L * ZENPMU_PASS_BUDGET)
/* A task that is moving between CPUs, or exiting, is not chased for long. */
#define MAX_MISSES 4

DEFINE_HASHTABLE(zenpmu_active_rings, ZENPMU_ACTIVE_BITS);
static DEFINE_RAW_SPINLOCK(active_lock); /* inside ring->lock */

struct workqueue_struct *zenpmu_drain_wq;

bool zenpmu_active_start(struct zenpmu_ring *ring)
{
	struct zenpmu_backlog *backlog;
	unsigned long flags;
	bool installs;

	if (rcu_access_pointer(ring->backlog))
		return true;
	backlog = zenpmu_backlog_create(ring);
	if (!backlog)
		return false;

	raw_spin_lock_irqsave(&ring->lock, flags);
	installs = !ring->dead && !zenpmu_ring_backlog(ring);
	if (installs) {
		rcu_assign_pointer(ring->backlog, backlog);
		raw_spin_lock(&active_lock);
		hash_add_rcu(zenpmu_active_rings, &ring->active_entry,
			     (unsigned long)ring->key.mm);
		raw_spin_unlock(&active_lock);
	}
	raw_spin_unlock_irqrestore(&ring->lock, flags);

	if (!installs)
		zenpmu_backlog_free(backlog, zenpmu_drain_wq);
	return true;
}

/*
 * A walker that is at this ring when it is listed again starts its bucket over,
 * which costs it a second visit to some rings and no more.
 */
static void zenpmu_active_stop(struct zenpmu_ring *ring, bool for_good)
{
	struct zenpmu_backlog *backlog;
	unsigned long flags;

	raw_spin_lock_irqsave(&ring->lock, flags);
	ring->dead |= for_good;
	backlog = zenpmu_ring_backlog(ring);
	/*
	 * Closing the queue settles the race with a producer that has seen it.
	 */
	if (backlog && !for_good &&
	    (ring->nr_paused || !list_empty(&ring->unsettled) ||
	     !zenpmu_queue_close(&backlog->queue)))
		backlog = NULL;
	if (backlog) {
		RCU_INIT_POINTER(ring->backlog, NULL);
		raw_spin_lock(&active_lock);
		hash_del_rcu(&ring->active_entry);
		raw_spin_unlock(&active_lock);
	}
	raw_spin_unlock_irqrestore(&ring->lock, flags);

	if (backlog)
		zenpmu_backlog_free(backlog, zenpmu_drain_wq);
}

void zenpmu_active_retire(struct zenpmu_ring *ring)
{
	zenpmu_active_stop(ring, false);
}

void zenpmu_active_kill(struct zenpmu_ring *ring)
{
	zenpmu_active_stop(ring, true);
}

static void zenpmu_active_pass(void *pass)
{
	zenpmu_pass_run(pass);
}

/* -1 if the ring follows a task that is on no CPU. */
static int zenpmu_active_cpu(struct zenpmu_ring *ring)
{
	struct task_struct *task = ring->key.task;

	return task && READ_ONCE(task->on_cpu) ? task_cpu(task) : ring->key.cpu;
}

/*
 * Sweeps run here, so that only the writing interrupts the profiled CPU.
 * Returns whether there is more to do.
 */
static bool zenpmu_active_step(struct zenpmu_pass *pass, unsigned int *misses)
{
	int cpu;

	local_irq_disable();
	zenpmu_pass_run(pass);
	local_irq_enable();
	if (pass->result != ZENPMU_PASS_ELSEWHERE)
		return pass->result == ZENPMU_PASS_MORE;

	cpu = zenpmu_active_cpu(pass->ring);
	if (cpu >= 0)
		smp_call_function_single(cpu, zenpmu_active_pass, pass, true);
	if (pass->in_guest && cpu >= 0)
		queue_work_on(cpu, system_highpri_wq, &pass->ring->local_work);
	if (pass->result == ZENPMU_PASS_ELSEWHERE)
		return ++*misses < MAX_MISSES;
	return pass->result == ZENPMU_PASS_MORE;
}

void zenpmu_active_run(struct zenpmu_pass *pass, struct zenpmu_timeslice *slice)
{
	unsigned int misses = 0;
	bool more;

	lockdep_assert_irqs_enabled();
	do {
		/*
		 * With no budget, a pass only takes note of what the reader
		 * does.
		 */
		pass->hurried = slice->over;
		pass->budget = slice->over && pass->write !=
						       ZENPMU_WRITE_THIS_RING ?
				       0 :
				       ZENPMU_PASS_BUDGET;
		pass->spent = 0;
		more = zenpmu_active_step(pass, &misses);

		slice->spent += pass->spent;
		slice->delays_rt_task |= pass->delays_rt_task;
		slice->over |= slice->spent >= ZENPMU_MAX_SLICE ||
			       (slice->spent >= MIN_SLICE &&
				(need_resched() || slice->delays_rt_task));
	} while (more && !pass->hurried && !pass->in_guest);
}

/*
 * A busy vCPU is in its guest at nearly every interrupt. A worker on its CPU
 * gets it out of there, and can then write the ring.
 */
void zenpmu_active_local_work(struct work_struct *work)
{
	struct zenpmu_pass pass = {
		.ring = container_of(work, struct zenpmu_ring, local_work),
	};
	struct zenpmu_timeslice slice = {};

	rcu_read_lock();
	zenpmu_active_run(&pass, &slice);
	rcu_read_unlock();
}
