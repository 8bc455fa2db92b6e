// SPDX-License-Identifier: GPL-2.0
/*
 * A producer may be an NMI, so it leaves all but the queueing to an irq_work:
 * that fetches memory, runs one pass, and starts the poller. The poller is a
 * worker that visits every ring with a backlog at each tick. It serves readers
 * that make no system call, does the long merges, holds the probe while that is
 * needed, and takes backlogs away again.
 */
#include <linux/cpu.h>
#include <linux/sched/prio.h>

#include <zenpmu/log.h>

#include "active.h"
#include "allowance.h"
#include "backlog.h"
#include "poll.h"
#include "probe.h"
#include "quota.h"

/* Stalls come in runs, and patching the probe in and out is costly. */
#define LINGER (HZ / 10)
#define COST_PAGE 1000

/* The poller's own. */
static bool polling;
static unsigned long last_entitled;
/*
 * Where the last round ran out of time, so that no ring is passed over for
 * long.
 */
static unsigned int next_ring;
/* It comes at every tick. Otherwise only each LINGER, or not at all. */
static bool ticking;
/* For the poller to report, since the irq_work should not print. */
static bool was_refused;

static void zenpmu_poll_work(struct work_struct *work);
static DECLARE_DELAYED_WORK(poller, zenpmu_poll_work);

/* What one round of the poller has found. */
struct zenpmu_poll_round {
	struct zenpmu_timeslice slice;
	unsigned int rings, served;
	bool any_active;
};

static void zenpmu_poll_ring(struct zenpmu_ring *ring,
			     struct zenpmu_poll_round *round)
{
	struct zenpmu_backlog *backlog = rcu_dereference(ring->backlog);
	struct zenpmu_pass pass = {
		.ring = ring,
		.cpu_is_held_offline = !ring->key.task &&
				       !cpu_online(ring->key.cpu),
	};
	unsigned long idle;

	if (!backlog)
		return;
	if (!zenpmu_ring_is_mapped(ring)) {
		zenpmu_active_kill(ring);
		return;
	}

	if (round->rings++ >= next_ring && !round->slice.over) {
		round->slice.spent += zenpmu_backlog_grow(ring) * COST_PAGE;
		zenpmu_active_run(&pass, &round->slice);
		zenpmu_backlog_trim(ring);
		round->served = round->rings;
	} else if (!zenpmu_queue_is_empty(&backlog->queue)) {
		WRITE_ONCE(backlog->active_at, jiffies);
	}

	idle = jiffies - READ_ONCE(backlog->active_at);
	if (idle < LINGER)
		round->any_active = true;
	else if (!zenpmu_backlog_is_needed(ring, zenpmu_ring_fill(ring),
					   READ_ONCE(ring->max_bytes)))
		zenpmu_active_retire(ring);

	if (READ_ONCE(backlog->nr_admitted) && idle < LINGER &&
	    (!ring->quota->user ||
	     zenpmu_allowance_spend(ring->quota->uid, LINGER)))
		last_entitled = jiffies;
}

static void zenpmu_poll_work(struct work_struct *work)
{
	struct zenpmu_poll_round round = {};
	struct zenpmu_ring *ring;
	unsigned int bucket;

	/*
	 * Pairs with zenpmu_poll_wake(). Either we see the ring and its entry,
	 * or the producer's irq_work sees that it has to queue us again.
	 */
	smp_store_mb(ticking, false);

	cpus_read_lock();
	rcu_read_lock();
	hash_for_each_rcu(zenpmu_active_rings, bucket, ring, active_entry)
		zenpmu_poll_ring(ring, &round);
	rcu_read_unlock();
	cpus_read_unlock();

	zenpmu_probe_set(round.any_active && jiffies - last_entitled < LINGER);
	next_ring = round.slice.over && round.served < round.rings ?
			    round.served :
			    0;
	if (polling != !!round.rings)
		zenpmu_live_add(ZENPMU_LIVE_TIMERS, polling ? -1 : 1);
	polling = round.rings;
	if (xchg(&was_refused, false) && zenpmu_log_is_due())
		pr_info("no memory for a backlog, or over its cap: a full ring will drop samples\n");

	if (!round.rings)
		return;
	WRITE_ONCE(ticking, round.any_active);
	if (round.slice.over && !round.slice.delays_rt_task)
		queue_delayed_work(zenpmu_drain_wq, &poller, 0);
	else
		queue_delayed_work(zenpmu_drain_wq, &poller,
				   round.any_active ? 1 : LINGER);
}

/*
 * @needs_probe: do not wait for the next tick, by which the reader may be back.
 */
static void zenpmu_poll_wake(bool needs_probe)
{
	/* Pairs with zenpmu_poll_work(). */
	smp_mb();
	if (!READ_ONCE(ticking) ||
	    (needs_probe &&
	     !atomic_long_read(&zenpmu_live[ZENPMU_LIVE_PROBES])))
		mod_delayed_work(zenpmu_drain_wq, &poller, 0);
}

unsigned int zenpmu_poll_provide(struct zenpmu_ring *ring)
{
	unsigned int pages = 0;

	if (zenpmu_active_start(ring)) {
		pages = zenpmu_backlog_grow(ring);
	} else {
		WRITE_ONCE(ring->retry_at, jiffies + LINGER);
		WRITE_ONCE(was_refused, true);
	}
	zenpmu_poll_wake(false);
	return pages;
}

static void zenpmu_poll_serve(struct zenpmu_ring *ring)
{
	struct zenpmu_pass pass = { .ring = ring };
	struct zenpmu_backlog *backlog;
	unsigned long flags;
	bool was_idle;

	rcu_read_lock();
	pass.budget =
		ZENPMU_PASS_BUDGET - zenpmu_poll_provide(ring) * COST_PAGE;
	backlog = rcu_dereference(ring->backlog);
	was_idle = backlog && !READ_ONCE(backlog->queue.nr_entries);

	local_irq_save(flags);
	zenpmu_pass_run(&pass);
	local_irq_restore(flags);

	if (was_idle && READ_ONCE(backlog->queue.nr_entries))
		zenpmu_poll_wake(true);
	rcu_read_unlock();
}

/* On PREEMPT_RT this runs in a thread, since it allocates. */
static void zenpmu_poll_irq_work(struct irq_work *work)
{
	zenpmu_poll_serve(container_of(work, struct zenpmu_ring, irq_work));
}

static void zenpmu_poll_remote_work(struct work_struct *work)
{
	zenpmu_poll_serve(container_of(work, struct zenpmu_ring, remote_work));
}

static void zenpmu_poll_hard_irq_work(struct irq_work *work)
{
	struct zenpmu_ring *ring =
		container_of(work, struct zenpmu_ring, hard_irq_work);

	queue_work(zenpmu_drain_wq, &ring->remote_work);
}

/*
 * PREEMPT_RT's thread for irq_work is bound to this CPU, and has the lowest
 * real-time priority. It would never run while a real-time task is sampled, so
 * a worker then takes its place, on any CPU that is free.
 */
void zenpmu_poll_request(struct zenpmu_ring *ring)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && current->prio < MAX_RT_PRIO)
		irq_work_queue(&ring->hard_irq_work);
	else
		irq_work_queue(&ring->irq_work);
}

void zenpmu_poll_init_ring(struct zenpmu_ring *ring)
{
	init_irq_work(&ring->irq_work, zenpmu_poll_irq_work);
	ring->hard_irq_work = IRQ_WORK_INIT_HARD(zenpmu_poll_hard_irq_work);
	INIT_WORK(&ring->remote_work, zenpmu_poll_remote_work);
}

void zenpmu_poll_sync_ring(struct zenpmu_ring *ring)
{
	irq_work_sync(&ring->irq_work);
	irq_work_sync(&ring->hard_irq_work);
	cancel_work_sync(&ring->remote_work);
}

void zenpmu_poll_init(void)
{
	last_entitled = jiffies - LINGER;
	zenpmu_probe_init();
}

void zenpmu_poll_exit(void)
{
	cancel_delayed_work_sync(&poller);
	zenpmu_probe_exit();
}
