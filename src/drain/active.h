/* SPDX-License-Identifier: GPL-2.0 */
/* The rings that have a backlog, and running passes on one from any CPU. */
#ifndef ZENPMU_ACTIVE_H
#define ZENPMU_ACTIVE_H

#include <linux/hashtable.h>

#include "pass.h"

#define ZENPMU_ACTIVE_BITS	8

/* By the reader's mm. Walk it under RCU. */
extern DECLARE_HASHTABLE(zenpmu_active_rings, ZENPMU_ACTIVE_BITS);

/* All of the drain's work runs here. */
extern struct workqueue_struct *zenpmu_drain_wq;

/*
 * None of these sleeps, and all need RCU for the ring. The first gives it a
 * backlog unless it has one, and returns false if it cannot have any.
 */
bool zenpmu_active_start(struct zenpmu_ring *ring);
/* Takes the backlog away, if nothing waits or is about to. */
void zenpmu_active_retire(struct zenpmu_ring *ring);
/* Takes it away for good. What waits in it is dropped. */
void zenpmu_active_kill(struct zenpmu_ring *ring);

/* The most that a caller spends, even if no other task needs the CPU. */
#define ZENPMU_MAX_SLICE	(4096L * ZENPMU_PASS_BUDGET)

/* A caller's time, for all the rings that it visits. Start from zero. */
struct zenpmu_timeslice {
	long spent;
	bool delays_rt_task;
	bool over;	/* from then on, only what cannot wait is done */
};

/*
 * Runs passes on @pass->ring, each on a CPU where it can get on, and with
 * interrupts on in between. It sets their budget.
 */
void zenpmu_active_run(struct zenpmu_pass *pass,
		       struct zenpmu_timeslice *slice);

/* The function of ring->local_work. */
void zenpmu_active_local_work(struct work_struct *work);

#endif
