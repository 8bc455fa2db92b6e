// SPDX-License-Identifier: GPL-2.0
/* A ring is on the list exactly while it has a backlog. */
#include <linux/sched.h>
#include <linux/smp.h>

#include "active.h"
#include "backlog.h"

/*
 * Callers cannot be preempted, so they stop when another task needs the CPU.
 * But a busy host always has one, and a few passes are run regardless.
 */
#define MIN_PASSES	8
#define MAX_PASSES	4096
/* A task that is moving between CPUs, or exiting, is not chased for long. */
#define MAX_MISSES	4

DEFINE_HASHTABLE(zenpmu_active_rings, ZENPMU_ACTIVE_BITS);
static DEFINE_RAW_SPINLOCK(active_lock);	/* inside ring->lock */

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
	/* Closing the queue settles the race with a producer that has seen it. */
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

/* Sweeps run here, so that only the writing interrupts the profiled CPU. */
bool zenpmu_active_run(struct zenpmu_pass *pass, unsigned int *count)
{
	unsigned int misses = 0;
	int cpu;

	lockdep_assert_irqs_enabled();
	do {
		local_irq_disable();
		zenpmu_pass_run(pass);
		local_irq_enable();

		cpu = zenpmu_active_cpu(pass->ring);
		if (pass->result == ZENPMU_PASS_ELSEWHERE && cpu >= 0)
			smp_call_function_single(cpu, zenpmu_active_pass, pass, true);
		if (pass->result == ZENPMU_PASS_DONE ||
		    (pass->result == ZENPMU_PASS_ELSEWHERE && ++misses == MAX_MISSES))
			break;

		if (++*count >= MAX_PASSES ||
		    (*count >= MIN_PASSES && (need_resched() || pass->delays_rt_task)))
			return false;
	} while (true);
	return true;
}
